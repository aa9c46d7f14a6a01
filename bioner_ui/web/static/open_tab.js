// @ts-check
// Which tab is open in this window, so that a reload returns to it.

const KEY = "bioner:tab";

/** @param {(storage: Storage) => string | null | void} action */
function withStorage(action) {
  try {
    return action(sessionStorage);
  } catch {
    // The browser's storage may be forbidden, and then a reload opens the first tab.
    return null;
  }
}

const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (
  performance.getEntriesByType("navigation")
);
// A link or a typed address starts afresh. A frame is not told that its page was reloaded.
const isNewVisit = arrival?.type === "navigate" && self === top;
// It is read now, because Gradio selects the first tab as the page opens.
const remembered = isNewVisit ? null : withStorage((storage) => storage.getItem(KEY));
// An invitation leads here with its project's id. The address is tidied, so a reload forgets it.
const address = new URL(location.href);
let joined = address.searchParams.get("project");
const before = joined ? "Curate" : remembered;
if (joined) {
  address.searchParams.delete("project");
  history.replaceState(null, "", address);
}

/** The id of the project that was just joined, if any. It is given only once. */
export function joinedProject() {
  const id = joined;
  joined = null;
  return id;
}

/** @param {string} name */
export function remember(name) {
  withStorage((storage) => storage.setItem(KEY, name));
}

/** An update for Gradio's tabs. */
export function reopen() {
  return { __type__: "update", ...(before && { selected: before }) };
}
