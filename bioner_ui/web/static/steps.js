// Steps through one sentence's actions, and shades each slot by the attention that it gets.

import { el, fill } from "./dom.js";

const VERBS = { shift: "Go to the next word", end: "End", open: "Open", close: "Close" };
const HELP =
  "The model reads this sentence alone. The outline is its pointer. The darker a word, the more it attends to it.";

export function mount(root, { props, watch }) {
  const draw = () => props.value?.steps.length && fill(root, stepper(props.value));
  watch("value", draw);
  draw();
}

function stepper({ slots, steps, colours }) {
  const [words, actions] = [el(".slots"), el(".actions", { role: "status" })];
  const slider = el("input", {
    type: "range",
    min: 1,
    max: steps.length,
    value: 1,
    "aria-label": "Step",
  });
  const show = () => {
    const step = steps[slider.value - 1];
    const slot = (text, index) => {
      const share = step.attention[index];
      const properties = { "--share": share, title: `Attention ${share}` };
      return el(index === step.pointer ? "span.pointer" : "span", properties, text);
    };
    const action = ({ verb, type, corpus, probability }) =>
      el(
        "span.action",
        { "--colour": new Map(colours).get(type) ?? "#8892a0" },
        [VERBS[verb], type, corpus && `(${corpus})`, probability.toFixed(2)]
          .filter(Boolean)
          .join(" "),
      );
    fill(words, slots.map(slot));
    const count = el("span.quiet", `Step ${slider.value} of ${steps.length}`);
    fill(
      actions,
      count,
      step.actions.length ? step.actions.map(action) : "No action is likely enough.",
    );
  };
  slider.oninput = show;
  show();
  return el(".stepper", el("p.quiet", HELP), words, slider, actions);
}
