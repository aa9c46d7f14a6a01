// @ts-check
// The Tag tab's way to PubMed. The chosen ids become the component's value, and a run follows.

import { connect } from "./api.js";
import { openDialog } from "./dialog.js";
import { el, fill } from "./dom.js";
import { PubMedForm } from "./pubmed_form.js";

/**
 * @param {HTMLElement} root
 * @param {{ props: { value: unknown }, server: object, trigger: (event: string) => void }} gradio
 */
export function mount(root, { props, server, trigger }) {
  // One form for the visit, so that a search can be refined.
  const form = new PubMedForm(connect(server));
  const run = async () => {
    const wanted = await form.wanted();
    if (wanted && !wanted.ids)
      throw new Error("There is nothing to fetch. Give a search or some ids.");
    return wanted;
  };
  const onclick = async () => {
    /** @type {any} */
    const action = { label: "Fetch and tag", run };
    const dialog = openDialog({ root }, "Fetch from PubMed", form.node, action);
    form.focus();
    const wanted = await dialog.closed;
    if (!wanted) return;
    props.value = wanted;
    trigger("submit");
  };
  fill(root, el("button", { onclick }, "Or fetch from PubMed…"));
}
