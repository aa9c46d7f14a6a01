// @ts-check
// Makes one event of several changes that come together. Gradio would start a request for each,
// some with values that are about to change, and their answers could arrive in any order.

const PAUSE_MS = 60;
let changes = 0;

/** A new value for a counter, unless another change follows within a moment. */
export async function countOnceSettled() {
  const change = ++changes;
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  return { __type__: "update", ...(change === changes && { value: change }) };
}
