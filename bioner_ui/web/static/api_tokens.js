// @ts-check
// The dialog in which a signed-in user makes and revokes tokens for the REST API.

import { copyField } from "./copy_field.js";
import { attempt, field, openDialog } from "./dialog.js";
import { el, fill } from "./dom.js";

/**
 * @typedef {import("./calls.js").AccountCalls} Calls
 * @typedef {<Name extends keyof Calls>(name: Name, values: Calls[Name]["values"]) =>
 *   Promise<Calls[Name]["reply"]>} Call
 */

/**
 * @param {HTMLElement} root
 * @param {Call} call
 */
export async function tokensDialog(root, call) {
  const [listed, made, problems] = [el(".tokens"), el(""), el("")];
  const label = el("input", { type: "text", maxLength: 60, required: true, autofocus: true });
  /** @param {import("./calls.js").ListedToken} token */
  const row = (token) => {
    const revoke = async () => {
      await call("revoke_token", { token_id: token.id });
      fill(made, el("p", { role: "status" }, `“${token.label}” is revoked.`));
      await draw();
    };
    const onclick = () => attempt(button, problems, revoke);
    const properties = { type: "button", "aria-label": `Revoke ${token.label}`, onclick };
    const button = el("button", properties, "Revoke");
    const day = new Date(token.made_at).toLocaleDateString([], { dateStyle: "medium" });
    return el(".token-row", el("strong", token.label), el("span.quiet", day), button);
  };
  const draw = async () => fill(listed, (await call("list_tokens", {})).map(row));
  const run = async () => {
    const value = await call("make_token", { label: label.value });
    fill(made, field("Your new token", copyField(value), "Copy it now. It is not shown again."));
    label.value = "";
    await draw();
  };
  const reference = el("a", { href: "api/v1/docs", target: "_blank" }, "the REST API");
  const content = [
    el("p", "A token lets a program use ", reference, " with your rights."),
    listed,
    problems,
    made,
    field("What a new token is for", label),
  ];
  const action = /** @type {any} */ ({ label: "Make a token", run });
  const dialog = openDialog({ root }, "API tokens", content, action);
  dialog.cancel.textContent = "Close";
  await attempt(dialog.cancel, problems, draw);
}
