import { counted, el } from "../dom.js";
import { showTopOf } from "../in_view.js";

/** `onPage` gets the number of another page. */
export function pager({ page, size, total, noun }, onPage) {
  const [first, last] = [page * size, Math.min(total, (page + 1) * size)];
  const turn = (sign, name, to, disabled) => {
    const onclick = ({ target }) => {
      const card = target.closest(".card");
      onPage(to);
      // The buttons are drawn anew, which would send a keyboard back to the top of the page.
      card.querySelector(`[aria-label="${name}"]`).focus({ preventScroll: true });
      showTopOf(card);
    };
    return el("button", { disabled, "aria-label": name, onclick }, sign);
  };
  const range = `${(first + 1).toLocaleString("en")}–${last.toLocaleString("en")} of `;
  return el(
    ".row",
    el("span.quiet.small", { role: "status" }, (total > size ? range : "") + counted(total, noun)),
    total > size &&
      el(
        ".group",
        turn("‹", "Previous page", page - 1, !page),
        turn("›", "Next page", page + 1, last >= total),
      ),
  );
}
