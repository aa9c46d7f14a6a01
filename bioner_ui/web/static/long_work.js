// Long work that the page drives a step at a time, with a bar of progress and a button to stop it.

import { el, fill } from "./dom.js";

/**
 * `begin` makes the first call. Gives the result, or undefined if it was stopped: by its button,
 * or by `signal`, as when its inputs change.
 */
export async function drive(call, begin, line, label, signal = null) {
  let stopped = false;
  const progress = el("progress", { value: 0, "aria-label": "Progress" });
  const stopping = new Promise((resolve) => {
    const onclick = () => ((stopped = true), resolve());
    signal?.addEventListener("abort", onclick);
    fill(line, label, progress, el("button", { onclick }, "Stop"));
  });
  const work = async () => {
    let step = await begin();
    while (step.token && !stopped) {
      if (typeof step.share === "number") progress.value = step.share;
      else (progress.removeAttribute("value"), (line.firstChild.textContent = step.share));
      step = await call("advance", { token: step.token });
    }
    if (step.token) await call("advance", { token: step.token, stop: true });
    return step.result;
  };
  try {
    return await Promise.race([work(), stopping]);
  } finally {
    fill(line);
  }
}
