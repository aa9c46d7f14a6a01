// @ts-check
// For a view that shows what other people do.

const POLL_MS = 4000;

/**
 * Checks every few seconds until `node` leaves the page, but not while it is hidden or in use.
 * @param {HTMLElement} node
 * @param {() => Promise<unknown>} check
 */
export function whileShown(node, check) {
  const poll = async () => {
    if (!node.isConnected) return;
    // The server may be away for a moment, and the next action says so if it stays away.
    if (isIdle(node)) await check().catch(() => null);
    setTimeout(poll, POLL_MS);
  };
  setTimeout(poll, POLL_MS);
  return node;
}

/** @param {HTMLElement} node */
export function isIdle(node) {
  const isBusy = document.querySelector("dialog[open]") || node.querySelector("select:focus");
  return !document.hidden && node.checkVisibility() && !isBusy;
}
