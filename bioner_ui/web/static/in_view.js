// @ts-check
// Putting things where the user is looking. A Space shows the app in a frame that is as tall as
// its content, and scrolls the page around it. There, the window's size says nothing of that.

/**
 * Calls back with the part of this window that is on the screen, unless none of it is.
 * @param {(visible: DOMRectReadOnly | null) => void} listener
 */
function measureVisiblePart(listener) {
  const probe = document.createElement("div");
  probe.style.cssText = "position: fixed; inset: 0; visibility: hidden";
  document.body.append(probe);
  // Only an observer may learn this of a page from another origin.
  const observer = new IntersectionObserver(([{ isIntersecting, intersectionRect }]) => {
    observer.disconnect();
    probe.remove();
    listener(isIntersecting ? intersectionRect : null);
  });
  observer.observe(probe);
}

/**
 * Opens a modal dialog in the middle of the screen. The caller gives it the focus.
 * @param {HTMLDialogElement} dialog
 */
export function showInView(dialog) {
  // While it is inert it takes no focus, which would scroll the page around a frame.
  dialog.inert = true;
  dialog.showModal();
  dialog.inert = false;
  if (self === top) return;
  dialog.style.opacity = "0";
  measureVisiblePart((visible) => {
    dialog.style.opacity = "";
    if (!visible) return;
    dialog.style.top = `${visible.top}px`;
    dialog.style.bottom = `${innerHeight - visible.bottom}px`;
    dialog.style.setProperty("--visible-height", `${visible.height}px`);
  });
}

/**
 * After a page is turned, brings the list's top back if it has scrolled off the screen.
 * @param {Element} list
 */
export function showTopOf(list) {
  measureVisiblePart((visible) => {
    if (visible && list.getBoundingClientRect().top < visible.top)
      list.scrollIntoView({ block: "start" });
  });
}
