// Dialogs and form fields.

import { el, fill, messages } from "./dom.js";
import { showInView } from "./in_view.js";

/**
 * `action` is `{label, run, danger}`. The dialog closes with what `run` gives, unless that is
 * undefined. An error from `run` is shown in it. `closed` resolves to the value, or to null.
 */
export function openDialog(app, title, content, action = null) {
  const problems = el("");
  const submit = action && el(action.danger ? "button.danger" : "button.primary", action.label);
  const cancel = el(
    "button",
    { type: "button", onclick: () => node.close() },
    action ? "Cancel" : "Close",
  );
  let value = null;
  const onsubmit = async (event) => {
    event.preventDefault();
    const result = await attempt(submit, problems, action.run);
    if (result === undefined) return;
    value = result;
    node.close();
  };
  const form = el(
    "form",
    { onsubmit },
    el("h2", title),
    el(".content", content),
    problems,
    el(".buttons", cancel, submit),
  );
  const node = el("dialog", { "aria-label": title }, form);
  const closed = new Promise((resolve) => {
    node.onclose = () => {
      node.remove();
      if (!app.root.querySelector("dialog")) app.editor?.focus();
      resolve(value);
    };
  });
  app.root.append(node);
  showInView(node);
  (node.querySelector("[autofocus]") ?? submit ?? cancel).focus({ preventScroll: true });
  return { node, submit, cancel, closed };
}

/** Asks before a loss. Enter alone cancels. */
export function dangerDialog(app, title, warning, label, run = () => true) {
  const dialog = openDialog(app, title, el("p", warning), { label, run, danger: true });
  dialog.cancel.focus({ preventScroll: true });
  return dialog.closed;
}

/** Runs `work` with `button` disabled, and shows any error in `problems`. */
export async function attempt(button, problems, work) {
  button.disabled = true;
  fill(problems);
  try {
    return await work();
  } catch (error) {
    fill(problems, messages("error", [error.message]));
    problems.scrollIntoView({ block: "nearest" });
  } finally {
    button.disabled = false;
  }
}

export function field(label, control, hint = "") {
  return el("label.field", el("span", label), control, hint && el("small.quiet", hint));
}

export function checkbox(label, properties = {}) {
  const input = el("input", { type: "checkbox", ...properties });
  return [input, el("label.check", input, label)];
}

/** `options` are pairs of value and label. */
export function select(options, properties = {}) {
  return el(
    "select",
    properties,
    options.map(([value, label]) => el("option", { value }, label)),
  );
}
