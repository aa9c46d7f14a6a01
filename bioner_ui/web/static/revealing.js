// @ts-check
// In a short window the Tag tab's results begin below the fold, so a run scrolls to them.

const ENOUGH_TO_READ_PX = 200;
let isExpected = false;

export function expectResults() {
  isExpected = true;
}

export async function revealResults() {
  if (!isExpected) return;
  isExpected = false;
  // Gradio draws an answer a moment after it arrives.
  await new Promise((resolve) => setTimeout(resolve, 150));
  const [status, viewer] = ["tag-status", "tag-viewer"].map((id) => document.getElementById(id));
  if (!status?.checkVisibility()) return;
  const top = viewer?.checkVisibility() ? viewer.getBoundingClientRect().top : 0;
  const block = top > innerHeight - ENOUGH_TO_READ_PX ? "start" : "nearest";
  status.scrollIntoView({ block });
}
