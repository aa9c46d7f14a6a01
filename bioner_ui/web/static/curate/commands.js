// What each key does. The help overlay is made from this list, and buttons name its entries.

import { counted } from "../dom.js";
import { NO_ID } from "./concepts.js";
import { sectionChange } from "./sections.js";
import { keyOf, ruleOf, Step } from "./sheet.js";

/** `keys` are `event.key` values in lower case. A command that `needs` a mention gets it. */
export const COMMANDS = [
  {
    group: "Decide",
    name: "accept",
    help: "Accept, and go on",
    keys: ["enter", " "],
    needs: true,
    run: accept,
  },
  {
    group: "Decide",
    name: "reject",
    help: "Reject, and go on",
    keys: ["x", "delete", "backspace"],
    needs: true,
    run: reject,
  },
  {
    group: "Decide",
    name: "repeat",
    help: "Do the same everywhere in this document",
    keys: ["a"],
    run: repeat,
  },
  {
    group: "Decide",
    name: "project",
    help: "Do the same in the whole project…",
    keys: ["p"],
    run: (editor) => withRule(editor, (rule) => editor.applyInProject(rule)),
  },
  {
    group: "Decide",
    name: "undo",
    help: "Undo",
    keys: ["u"],
    run: (editor) => editor.replay("undo"),
  },
  {
    group: "Decide",
    name: "redo",
    help: "Redo",
    keys: ["y"],
    run: (editor) => editor.replay("redo"),
  },
  edge("growStart", "Grow at the start", "q", true, -1),
  edge("shrinkStart", "Shrink at the start", "w", true, 1),
  edge("shrinkEnd", "Shrink at the end", "e", false, -1),
  edge("growEnd", "Grow at the end", "r", false, 1),
  {
    group: "Annotate",
    name: "doubt",
    help: "Flag or clear a doubt",
    keys: ["d"],
    needs: true,
    run: (editor, mention) => annotate(editor, mention, { doubt: !mention.doubt }),
  },
  {
    group: "Annotate",
    name: "note",
    help: "Write a note",
    keys: ["c"],
    opensField: true,
    needs: true,
    run: (editor) => editor.inspector.edit("note"),
  },
  {
    group: "Concepts",
    name: "concept",
    help: "Accept the suggested concept, and go on",
    keys: ["="],
    needs: true,
    run: (editor, mention, held) => editor.concepts.accept(mention, held),
  },
  {
    group: "Concepts",
    name: "ids",
    help: "Search for a concept, or type ids",
    keys: ["i"],
    opensField: true,
    needs: true,
    run: (editor, mention, held) => editor.concepts.search(mention, held),
  },
  {
    group: "Concepts",
    name: "noId",
    help: "It has no id",
    keys: ["-"],
    needs: true,
    run: (editor, mention, held) => editor.concepts.choose(mention, [NO_ID], held),
  },
  {
    group: "Relations",
    name: "relate",
    help: "Relate this mention to another, or reverse",
    keys: ["."],
    needs: true,
    run: (editor, mention) => editor.links.relate(mention),
  },
  {
    group: "Relations",
    name: "relations",
    help: "Next relation; then Enter, X or a number",
    keys: [","],
    run: (editor) => editor.links.step(1),
  },
  {
    group: "Move",
    name: "nextMention",
    help: "Next mention",
    keys: ["j", "arrowdown"],
    run: (editor, _, held) => stepMention(editor, 1, held),
  },
  {
    group: "Move",
    name: "previousMention",
    help: "Previous mention",
    keys: ["k", "arrowup"],
    run: (editor, _, held) => stepMention(editor, -1, held),
  },
  {
    group: "Move",
    name: "nextWord",
    help: "Select the next word",
    keys: ["arrowright"],
    run: (editor, _, held) => stepWord(editor, 1, held),
  },
  {
    group: "Move",
    name: "previousWord",
    help: "Select the previous word",
    keys: ["arrowleft"],
    run: (editor, _, held) => stepWord(editor, -1, held),
  },
  {
    group: "Move",
    name: "find",
    help: "Find text, and select it",
    keys: ["/"],
    opensField: true,
    run: (editor) => editor.inspector.edit("find"),
  },
  {
    group: "Move",
    name: "clear",
    help: "Select nothing",
    keys: ["escape"],
    run: (editor) => ((editor.links.head = null), editor.select(null)),
  },
  {
    group: "Document",
    name: "finish",
    help: "Finish, and open the next unfinished",
    keys: ["f"],
    run: (editor, _, { shift }) => finish(editor, shift ? null : editor.outline.current),
  },
  {
    group: "Document",
    name: "next",
    help: "Next document",
    keys: ["n"],
    run: (editor) => editor.open({ move: "next" }),
  },
  {
    group: "Document",
    name: "back",
    help: "Back to the document before",
    keys: ["b"],
    run: (editor) => editor.back(),
  },
  {
    group: "Document",
    name: "guideline",
    help: "Show the guideline",
    keys: ["g"],
    run: (editor) => editor.showGuideline(),
  },
  {
    group: "Document",
    name: "help",
    help: "Show these keys",
    keys: ["?"],
    run: (editor) => editor.showHelp(),
  },
];

function edge(name, help, key, isStart, direction) {
  const run = (editor, _, { shift }) =>
    moveEdge(editor, { isStart, direction, byCharacter: Boolean(shift) });
  return { group: "Edges", name, help, keys: [key], run };
}

/** A type's key marks the selected words, or retypes the selected mention. */
export function giveType(editor, type) {
  const { sheet, mention, range } = editor;
  if (!mention && !range) return editor.say("Select some words or a mention first.");
  const step = new Step(sheet);
  let decision;
  if (range) decision = step.add({ start: range[0], end: range[1], type: type.id });
  else
    decision =
      mention.type === type.id ? step.accept(mention) : step.replace(mention, { type: type.id });
  decided(
    editor,
    step,
    decision,
    `${range ? "Marked" : "Retyped"} “${sheet.textOf(decision)}” as ${type.name}`,
  );
}

function accept(editor, mention, { mouse }) {
  const step = new Step(editor.sheet);
  decided(editor, step, step.accept(mention), `Accepted “${editor.sheet.textOf(mention)}”`, {
    onward: !mouse,
  });
}

function reject(editor, mention, { mouse }) {
  const step = new Step(editor.sheet);
  decided(editor, step, step.reject(mention), `Rejected “${editor.sheet.textOf(mention)}”`, {
    onward: !mouse,
  });
}

function decided(editor, step, decision, label, { onward = false } = {}) {
  const { sheet } = editor;
  const place = sheet.mentions.indexOf(editor.mention);
  const later = onward ? sheet.mentions.slice(place + 1).find((other) => !other.confirmed) : null;
  // Going on into the next section would make it the one that F finishes.
  const next = later && sheet.sections.areTogether(later.start, decision.start) ? later : null;
  editor.commit({ label, changes: step.changes(), links: step.links });
  editor.select(next ?? sheet.byKey.get(keyOf(decision)) ?? null, { at: decision.start });
  editor.lastRule = ruleOf(sheet, decision);
  const others =
    editor.settling.alikeCount ??
    (editor.lastRule ? new Step(sheet).repeat(editor.lastRule, editor.cursor) : 0);
  const ending = later && !next ? " That is this section's last suggestion. F finishes it." : "";
  editor.say(
    `${label}.${others ? ` Press A to do the same in ${counted(others, "other place")}.` : ""}${ending}`,
  );
}

/** The decision just made; or, once the curator has moved on, to accept the selected mention. */
function withRule(editor, use) {
  const rule = editor.lastRule ?? (editor.mention && ruleOf(editor.sheet, editor.mention));
  return rule ? use(rule) : editor.say("Decide on a mention first. It must be in one piece.");
}

function repeat(editor) {
  withRule(editor, (rule) => {
    const step = new Step(editor.sheet, "repeated");
    const places = step.repeat(rule, editor.cursor);
    const verb = rule.status === "rejected" ? "Rejected" : "Marked";
    const label = `${verb} “${rule.text}” in ${counted(places, "more place")}`;
    editor.commit({ label, changes: step.changes() });
    const left = `Left alone, as you decided otherwise: ${counted(step.contrary, "place")}.`;
    const done = places ? `${label}.` : `No other “${rule.text}” here needs that.`;
    const kept = `Left alone in finished sections: ${counted(step.inFinished, "place")}.`;
    editor.say([done, step.contrary && left, step.inFinished && kept].filter(Boolean).join(" "));
  });
}

export function annotate(editor, mention, values) {
  const step = new Step(editor.sheet);
  const decision = step.decide(mention, values);
  editor.commit({ label: `Annotated “${editor.sheet.textOf(mention)}”`, changes: step.changes() });
  if (editor.mention?.key === mention.key) editor.lastRule = ruleOf(editor.sheet, decision);
}

function moveEdge(editor, move) {
  const { sheet, mention, range } = editor;
  if (!mention && !range) return editor.say("Select some words or a mention first.");
  const pieces = range
    ? [range]
    : mention.fragments.length
      ? mention.fragments
      : [[mention.start, mention.end]];
  const moved = pieces.map((piece) => [...piece]);
  const [piece, side] = move.isStart ? [moved[0], 0] : [moved.at(-1), 1];
  const before = piece[side];
  piece[side] = sheet.words.moved(before, move);
  if (piece[side] === before || piece[0] >= piece[1])
    return editor.say("That edge can move no further.");
  if (range) return editor.select(piece);
  const step = new Step(sheet);
  const span = {
    start: moved[0][0],
    end: moved.at(-1)[1],
    fragments: moved.length > 1 ? moved : [],
  };
  const decision = step.replace(mention, span);
  decided(editor, step, decision, `Resized to “${sheet.textOf(decision)}”`);
}

function stepMention(editor, direction, { shift }) {
  if (shift && editor.outline.current) return editor.outline.step(direction);
  const { mentions } = editor.sheet;
  const from = editor.range?.[0] ?? editor.cursor;
  const fallback =
    direction > 0
      ? mentions.find((m) => m.start >= from)
      : mentions.findLast((m) => m.start < from);
  const next = editor.mention ? mentions[mentions.indexOf(editor.mention) + direction] : fallback;
  if (next && editor.outline.pausesBefore(next)) return;
  if (next) editor.select(next);
  else editor.say(`There is no ${direction > 0 ? "later" : "earlier"} mention.`);
}

/** With Shift the selection grows from where it began; with Alt too, by characters. */
function stepWord(editor, direction, { shift, alt }) {
  const { words } = editor.sheet;
  const { mention, range, cursor } = editor;
  const current = range ?? (mention && [mention.start, mention.end]);
  if (shift && current) {
    const byCharacter = Boolean(alt);
    const stepped = (isStart) => {
      const [start, end] = current.with(
        +!isStart,
        words.moved(current[+!isStart], { isStart, direction, byCharacter }),
      );
      return start < end ? [start, end] : null;
    };
    const isStart = Boolean(range && editor.growingLeft);
    const kept = stepped(isStart);
    editor.select(kept ?? stepped(!isStart) ?? current);
    editor.growingLeft = kept ? isStart : !isStart;
    return;
  }
  const [start, end] = current ?? [cursor, cursor];
  const word = words.at(direction > 0 ? words.after(end) : words.before(start));
  if (word) editor.select(word);
}

/** Finishes a full text's `section`, or else the whole document. So does its last open section. */
function finish(editor, section) {
  const { sheet } = editor;
  if (sheet.finished && section && editor.outline.isFinished(section)) return finish(editor, null);
  if (sheet.waiting && !sheet.finished)
    return editor.say("Its suggestions are still on their way.");
  const asking = editor.links.suggest();
  if (asking) {
    // Finishing must not accept a relation that the curator has not seen.
    const seen = new Set(editor.links.shown.map(({ key }) => key));
    return asking.then(() =>
      editor.links.shown.every(({ key }) => seen.has(key))
        ? finish(editor, section)
        : editor.say("More relations have been suggested. Press F again to accept them."),
    );
  }
  // A concept that is still on its way has not been seen, and is left out.
  const step = new Step(sheet, "bulk");
  const isCovered = (start) => !section || sheet.sections.areTogether(start, section.start);
  for (const mention of sheet.mentions.filter(({ start }) => isCovered(start))) {
    const ids = editor.concepts.likelyIds(mention);
    step.accept(ids.length ? { ...mention, concept_ids: ids } : mention);
  }
  // The server knows ids that nobody chose by this label: see curation/chosen_ids.py.
  const types = [...sheet.types.keys()];
  const finishesSection = Boolean(section) && !section.finished_types;
  const isLast = !section || sheet.sections.open.every((other) => other === section);
  const finishesDocument = !sheet.finished && isLast;
  if (!finishesSection && !finishesDocument)
    editor.commit({ label: "Accepted its concepts", changes: step.changes() });
  else {
    const open = editor.links.shown.filter((link) => !link.confirmed && isCovered(link.head[0]));
    editor.commit({
      label: finishesDocument ? "Finished the document" : `Finished “${section.title}”`,
      changes: step.changes(),
      links: open.map((link) => sheet.links.change(link, "accepted")),
      sections: finishesSection ? [sectionChange(section, types)] : [],
      finished: finishesDocument || null,
      types,
    });
  }
  if (!section || finishesDocument) return editor.open({ move: "unfinished" });
  if (!sheet.finished) editor.outline.goToOpen();
  editor.say(`“${section.title}” is finished.`);
}
