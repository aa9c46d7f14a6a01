// A line of status, with any progress, error and notices. It also starts a download.

import { download, el, fill, messages } from "./dom.js";
import { duplicateList } from "./duplicates.js";

export function mount(root, { props, watch }) {
  const draw = () => {
    const { message, progress, error, notices = [], duplicates = [] } = props.value ?? {};
    fill(
      root,
      message &&
        el(
          ".status-line",
          { role: "status" },
          message,
          progress !== undefined && el("progress", { value: progress, "aria-label": "Progress" }),
        ),
      messages("error", error ? [error] : []),
      messages("notice", notices),
      duplicateList(duplicates),
    );
  };
  watch("value", () => {
    draw();
    if (props.value?.download) download(props.value.download);
  });
  draw();
}
