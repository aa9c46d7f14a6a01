// @ts-check
// Says under each entry of the Tag tab's menu what that model is for. Gradio's menu has one label
// for an entry and for the chip that it becomes, and a chip has no room for this.

/**
 * @param {HTMLElement} _root
 * @param {{props: {value?: {descriptions: [string, string][]}},
 *   watch: (name: string, listener: () => void) => void}} gradio
 */
export function mount(_root, { props, watch }) {
  const menu = document.getElementById("tag-models");
  if (!menu) return;
  const describe = () => {
    const descriptions = new Map(props.value?.descriptions);
    for (const option of menu.querySelectorAll("[role=option]"))
      option.setAttribute("aria-description", descriptions.get(option.ariaLabel ?? "") ?? "");
  };
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-label"] };
  new MutationObserver(describe).observe(menu, changes);
  watch("value", describe);
  describe();
}
