// Selecting by mouse, and the small menu that then appears beside the selection.

import { el } from "../dom.js";
import { commandButton, typeButtons } from "./toolbar.js";

const GAP_PX = 8;

export function watchMouse(editor) {
  const menu = new Menu(editor);
  editor.page.addEventListener("keydown", () => menu.close());
  editor.page.addEventListener("mousedown", (down) => {
    if (down.button || menu.node?.contains(down.target) || !editor.sheet) return;
    menu.close();
    // On the whole page, since a drag may end outside the text.
    addEventListener("mouseup", (up) => released(editor, menu, down.target, up), { once: true });
  });
  // A long press on a touch screen selects text with no mouse events.
  editor.page.addEventListener("touchend", (event) => {
    if (!getSelection().isCollapsed) released(editor, menu, event.target, event);
  });
}

function released(editor, menu, pressed, event) {
  const { sheet, marked } = editor;
  const selection = getSelection();
  let target;
  if (selection.isCollapsed) {
    if (pressed === editor.page) return;
    target = clickedMention(editor, pressed);
  } else {
    const chosen = selection.getRangeAt(0);
    const start = marked.offsetOf(chosen.startContainer, chosen.startOffset);
    const end = marked.offsetOf(chosen.endContainer, chosen.endOffset);
    target = event.altKey ? sheet.words.trimmed(start, end) : sheet.words.snapped(start, end);
    selection.removeAllRanges();
  }
  editor.perform(() => {
    if (editor.sheet.id !== sheet.id) return;
    editor.select(target);
    editor.wantsScroll = false;
  });
  editor.focus();
  if (target) menu.open();
}

/** The innermost mention there. Clicking again takes the one around it. */
function clickedMention({ sheet, selectedKey }, node) {
  const keys = [];
  for (let mark = node.closest("mark"); mark; mark = mark.parentElement.closest("mark"))
    keys.push(mark.dataset.key);
  return sheet.byKey.get(keys[(keys.indexOf(selectedKey) + 1) % keys.length]) ?? null;
}

class Menu {
  constructor(editor) {
    this.editor = editor;
  }

  open() {
    const { editor } = this;
    const lines = [...editor.page.querySelectorAll(".selected, .highlight")]
      .at(-1)
      ?.getClientRects();
    if (!lines?.length) return;
    const decisions = editor.mention && [
      commandButton(editor, "accept", "Accept"),
      commandButton(editor, "reject", "Reject"),
    ];
    this.node = el(
      ".menu",
      { onclick: () => this.close() },
      decisions,
      typeButtons(editor, { withKeys: false }),
    );
    editor.page.append(this.node);
    const [line, page] = [lines[lines.length - 1], editor.page.getBoundingClientRect()];
    const { offsetWidth: width, offsetHeight: height } = this.node;
    const fitsBelow = line.bottom + height + GAP_PX < page.bottom;
    const top = fitsBelow ? line.bottom + GAP_PX : line.top - height - GAP_PX;
    const left = Math.min(line.left - page.left, editor.page.clientWidth - width - GAP_PX);
    this.node.style.left = `${Math.max(GAP_PX, left)}px`;
    this.node.style.top = `${top - page.top + editor.page.scrollTop}px`;
  }

  close() {
    this.node?.remove();
  }
}
