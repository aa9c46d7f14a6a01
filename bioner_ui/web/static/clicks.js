// @ts-check
// Buttons that must act once, however they are clicked.

const DOUBLE_CLICK_MS = 500;
const SAME_PLACE_PIXELS = 8;

/**
 * For a button whose place another takes, as when a row is removed: the second half of a
 * double-click would land on that other one, and is dropped.
 * @param {(event: MouseEvent) => unknown} action
 * @returns {(event: MouseEvent) => unknown}
 */
export function oncePerDoubleClick(action) {
  return (first) => {
    /** @param {MouseEvent} next */
    const dropRepeat = (next) => {
      const distance = Math.hypot(next.clientX - first.clientX, next.clientY - first.clientY);
      // The browser counts clicks by the user's own setting, which may be slower than ours.
      const isSoon = next.detail > 1 || next.timeStamp - first.timeStamp < DOUBLE_CLICK_MS;
      if (isSoon && distance < SAME_PLACE_PIXELS) {
        next.stopPropagation();
        next.preventDefault();
      } else removeEventListener("click", dropRepeat, true);
    };
    // A click made with the keyboard has a count of 0.
    if (first.detail > 0) addEventListener("click", dropRepeat, true);
    return action(first);
  };
}
