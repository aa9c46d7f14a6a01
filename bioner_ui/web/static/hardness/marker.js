// Marking one type's mentions in pasted sentences. The browser keeps them over a reload.

import { stored } from "../api.js";
import { oncePerDoubleClick } from "../clicks.js";
import { Words } from "../curate/words.js";
import { attempt, dangerDialog, field } from "../dialog.js";
import { el, fill } from "../dom.js";
import { MarkedText } from "../marked_text.js";

const KEY = "adapt-examples";
const HOW = "Select a name to mark it wherever it stands. Click a mark to remove it.";

export class Marker {
  constructor(app, onChange) {
    Object.assign(
      this,
      { app, onChange, type: "", colour: "#64819c", sentences: [] },
      stored.get(KEY),
    );
    const problems = el("");
    const text = el("textarea", {
      rows: 4,
      maxLength: 50000,
      placeholder: "Paste 5 to 50 sentences",
    });
    const add = async () => {
      const added = await app.call("to_sentences", { text: text.value.toWellFormed() });
      this.sentences.push(...added.map((sentence) => ({ ...sentence, spans: [] })));
      text.value = "";
      this.changed();
    };
    const rename = async ({ target }) => {
      this.type = target.value.toWellFormed();
      this.colour = await app.call("colour_of", { name: this.type });
      this.changed();
    };
    const name = { value: this.type, placeholder: "Anatomy", maxLength: 80 };
    this.inputs = el(
      ".stack",
      field(
        "The new type",
        el("input", { ...name, onchange: (event) => app.guarded(() => rename(event)) }),
      ),
      field("Sentences", text),
      el(
        ".group",
        el("button", { onclick: ({ target }) => attempt(target, problems, add) }, "Add them"),
      ),
      problems,
    );
    const onkeydown = ({ key, target }) => {
      if (key !== "Enter" || !target.value.trim()) return;
      this.markEverywhere(target.value.trim());
      target.value = "";
    };
    const clear = async () => {
      if (!(await dangerDialog(app, "Remove every sentence?", "Their marks go too.", "Remove")))
        return;
      this.sentences = [];
      this.changed();
    };
    this.list = el("");
    this.node = el(
      ".card.stack",
      el(
        ".row",
        el("h2", "Mark every mention"),
        el(
          ".group",
          el("input", {
            "aria-label": "A name to mark",
            placeholder: "Or type one, then Enter",
            onkeydown,
          }),
          el("button", { onclick: clear }, "Clear"),
        ),
      ),
      el("p.quiet.small", HOW),
      this.list,
    );
    this.draw();
  }

  get request() {
    return {
      type_name: this.type,
      marked: this.sentences.map(({ text, spans }) => ({ text, spans })),
    };
  }

  changed() {
    const { type, colour, sentences } = this;
    stored.set(KEY, { type, colour, sentences });
    this.draw();
    this.onChange();
  }

  markEverywhere(string) {
    for (const { sentence, words } of this.drawn)
      for (const [start, end] of words.occurrences(string))
        if (!sentence.spans.some((span) => span[0] < end && start < span[1]))
          sentence.spans.push([start, end]);
    this.changed();
  }

  draw() {
    this.drawn = this.sentences.map((sentence) => {
      const marked = new MarkedText({ text: sentence.text, blocks: [{ start: 0, label: "" }] });
      const mark = (span, key) => ({
        ranges: [span],
        colour: this.colour,
        label: this.type,
        title: "Remove",
        classes: "",
        key,
      });
      marked.draw(sentence.spans.map(mark));
      return { sentence, marked, words: new Words(sentence.word_edges, marked.text) };
    });
    const row = (own, index) => {
      const onclick = oncePerDoubleClick(() => (this.sentences.splice(index, 1), this.changed()));
      const remove = el(
        "button.sort",
        { onclick, "aria-label": `Remove sentence ${index + 1}` },
        "✕",
      );
      own.marked.node.onmouseup = (event) => this.released(own, event);
      return el(".sentence.marking", own.marked.node, remove);
    };
    fill(this.list, this.drawn.map(row));
  }

  released({ sentence, marked, words }, { target }) {
    const selection = getSelection();
    if (selection.isCollapsed) {
      if (target.matches("mark")) sentence.spans.splice(Number(target.dataset.key), 1);
      return target.matches("mark") && this.changed();
    }
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const span = words.snapped(
      marked.offsetOf(startContainer, startOffset),
      marked.offsetOf(endContainer, endOffset),
    );
    selection.removeAllRanges();
    if (!span) return;
    sentence.spans = [
      ...sentence.spans.filter(([start, end]) => end <= span[0] || span[1] <= start),
      span,
    ];
    this.markEverywhere(marked.text.slice(...span));
  }
}
