// @ts-check
// In the Tag tab: the way from its results to Explore.

import { counted, el, fill } from "../dom.js";
import { explore, requests } from "./requests.js";

/**
 * @param {HTMLElement} root
 * @param {{ props: { value?: { run: string, model: string, documents: number } },
 *   watch: (name: string, listener: () => void) => void }} gradio
 */
export function mount(root, { props, watch }) {
  const draw = () => {
    if (!props.value) {
      requests.tagged = null;
      return fill(root);
    }
    const { run, model, documents } = props.value;
    /** @type {import("./requests.js").Source} */
    const source = { kind: "tagged", name: run, model };
    requests.tagged = source;
    return fill(
      root,
      el(
        ".group",
        el("button", { onclick: () => explore(source) }, "Explore these results"),
        el("span.quiet", `Concepts, pairs and evidence across ${counted(documents, "document")}`),
      ),
    );
  };
  watch("value", draw);
  draw();
}
