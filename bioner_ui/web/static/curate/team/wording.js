// @ts-check
// Numbers and times, as the team's views write them.

export const NOTHING = "–";

/** @param {number} count */
export function number(count) {
  return count.toLocaleString("en");
}

/** @param {number | null} share From 0 to 1. */
export function percent(share) {
  return share === null ? NOTHING : (100 * share).toFixed(1);
}

/** @param {string} isoTime */
export function day(isoTime) {
  return new Date(isoTime).toLocaleDateString([], { dateStyle: "medium" });
}

/** @param {string} isoTime */
export function moment(isoTime) {
  return new Date(isoTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string[]} names */
export function listed(names) {
  return new Intl.ListFormat("en").format(names);
}
