// @ts-check
// The Explore tab: a source, its filters, one of five views, and the evidence beside it.

import { CallError, connect, stored } from "../api.js";
import { counted, download, el, fill, messages } from "../dom.js";
import { drive } from "../long_work.js";
import { Tab, viewButtons } from "../tab.js";
import { drawConcepts } from "./concepts.js";
import { EvidencePanel } from "./evidence.js";
import { FilterBar } from "./filter_bar.js";
import { drawHeatMap } from "./heat_map.js";
import { drawNetwork } from "./network.js";
import { drawPairs } from "./pairs.js";
import { nothing, rowKey, subjectKey } from "./parts.js";
import { requests } from "./requests.js";
import { keepButton, SAMPLE, sourceKey, sourceMenu } from "./source_menu.js";
import { drawYears } from "./years.js";

/**
 * @typedef {import("../calls.js").ExploreCalls} Calls
 * @typedef {import("./requests.js").Source} Source
 * @typedef {import("./parts.js").Subject} Subject
 * @typedef {import("./filter_bar.js").View} View
 */

const VIEWS = {
  Pairs: drawPairs,
  Concepts: drawConcepts,
  "Heat map": drawHeatMap,
  Network: drawNetwork,
  Years: drawYears,
};
const LAST_PROJECT = "explored-project";

/** @param {HTMLElement} root @param {{ server: unknown, upload: unknown }} gradio */
export function mount(root, gradio) {
  return new ExploreTab(root, gradio);
}

export class ExploreTab extends Tab {
  /** @type {View} */
  view = "Pairs";
  /** @type {Calls["list_pairs"]["values"]["order"]} */
  pairOrder = "related";
  /** @type {Calls["list_concepts"]["values"]["order"]} */
  conceptOrder = "documents";
  /** The key of the concept in the middle of the network, unless the search is to choose it. */
  centre = "";
  /** @type {Subject | null} Whose evidence is shown. */
  subject = null;
  /** @type {import("../calls.js").SourceChoices} */
  lists = { projects: [], may_open_folders: false, upload_bytes: 0 };
  source = SAMPLE;
  /** @type {import("../calls.js").SourceOverview | null} Of `source`, once it is open. */
  #overview = null;
  #opening = new AbortController();
  #drawing = {};
  /** @type {Source | null} The Tag tab's results, as they were when this tab was last shown. */
  #seenTagged = null;
  #filterBar = new FilterBar((hasSearched) =>
    this.change(() => (this.centre = hasSearched ? "" : this.centre)),
  );
  #evidence = new EvidencePanel(this);
  #sources = el("");
  #views = el("");
  #summary = el(".group.end");
  #progress = el("");
  #findings = el(".findings", { tabIndex: -1 });
  #footer = el("footer");
  #body = el(".split", el("section.pane", this.#findings, this.#footer), this.#evidence.node);

  /** @param {HTMLElement} root @param {{ server: unknown, upload: unknown }} gradio */
  constructor(root, gradio) {
    super(root, gradio);
    /** @type {import("../calls.js").Call<Calls>} */
    this.call = connect(gradio.server);
    fill(this.bar, this.#sources, this.#views, this.#summary);
    fill(root, this.bar, this.#filterBar.node, this.#progress, this.notices, this.#body);
    this.#body.hidden = this.#filterBar.node.hidden = true;
    this.onShown(() => this.guarded(() => this.#refresh()));
  }

  get contents() {
    if (!this.#overview) throw new Error("No documents are open.");
    return this.#overview.contents;
  }

  get title() {
    return this.#overview?.title ?? "";
  }

  get isTeamsGold() {
    return this.#overview?.is_teams_gold ?? false;
  }

  get filters() {
    return this.#filterBar.read(this.view, this.contents);
  }

  /** @param {string} type */
  colourOf(type) {
    return this.#overview?.colours.find(([name]) => name === type)?.[1] ?? "#888";
  }

  /** Projects and the Tag tab's results change in other tabs. */
  async #refresh() {
    this.lists = await this.call("list_sources");
    const { source: asked, tagged } = requests;
    const isNewlyTagged = tagged && sourceKey(tagged) !== sourceKey(this.#seenTagged ?? SAMPLE);
    [requests.source, this.#seenTagged] = [null, tagged];
    /** @type {Source} */
    let last = this.#overview ? this.source : { kind: "project", name: stored.get(LAST_PROJECT) };
    if (last.kind === "project" && !this.lists.projects.some(([id]) => id === last.name))
      last = SAMPLE;
    const followsTagging = isNewlyTagged && ["sample", "tagged"].includes(last.kind);
    await this.open(asked ?? (followsTagging ? tagged : last));
  }

  /** Until it is open, the earlier source stays on the screen. @param {Source} source */
  async open(source) {
    const isSame = this.#overview !== null && sourceKey(source) === sourceKey(this.source);
    let overview;
    try {
      overview = await this.#index(source);
    } finally {
      if (overview) [this.source, this.#overview] = [source, overview];
      fill(this.#sources, sourceMenu(this));
    }
    if (!overview) return;
    stored.set(LAST_PROJECT, source.kind === "project" ? source.name : null);
    if (isSame) this.#filterBar.fit(overview.contents);
    else {
      this.#filterBar.reset(overview.contents.usual_types);
      [this.subject, this.centre] = [null, ""];
    }
    this.#drawSummary();
    await this.#show(this.view, { keepsPlace: isSame });
  }

  /**
   * Undefined if it was stopped. @param {Source} source
   * @returns {Promise<import("../calls.js").SourceOverview | undefined>}
   */
  async #index(source) {
    this.#opening.abort();
    this.#opening = new AbortController();
    const begin = () => this.call("open_findings", { source });
    return this.#withProgress(begin, "Opening…", this.#opening.signal);
  }

  /** @param {() => Promise<unknown>} begin @param {string} label @param {AbortSignal} [signal] */
  async #withProgress(begin, label, signal) {
    const line = this.#progress.appendChild(el(".status-line", { role: "status" }));
    try {
      return await drive(this.call, begin, line, label, /** @type {any} */ (signal));
    } finally {
      line.remove();
    }
  }

  /**
   * A question about the open source. The server forgets an index after an hour, or at a restart.
   * @template {Exclude<keyof Calls, "list_sources" | "advance">} Name
   * @param {Name} name
   * @param {Omit<Calls[Name]["values"], "source">} values
   * @returns {Promise<Calls[Name]["reply"]>}
   */
  async ask(name, values) {
    const { source } = this;
    // The checker cannot follow the values of a call whose name is generic.
    const send = () => /** @type {Function} */ (this.call)(name, { source, ...values });
    try {
      return await send();
    } catch (error) {
      if (!(error instanceof CallError && error.kind === "NotOpenError")) throw error;
      await this.#index(source);
      return send();
    }
  }

  /** Redraws the view after `alter`. @param {() => unknown} alter */
  change(alter) {
    alter();
    return this.guarded(() => this.#draw());
  }

  /** @param {Subject} subject */
  choose(subject) {
    return this.guarded(async () => {
      await this.#showEvidence(subject);
      // In a narrow window the evidence lies below the view.
      if (this.#evidence.node.offsetTop > this.#body.firstChild.offsetTop)
        this.#evidence.node.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {string} key */
  showNetwork(key) {
    [this.centre, this.subject, this.#filterBar.search.value] = [key, null, ""];
    return this.guarded(() => this.#show("Network"));
  }

  /** @param {import("../calls.js").NamedConcept} concept */
  showPairsOf({ name, id }) {
    this.subject = null;
    this.#filterBar.search.value = id || name;
    this.#filterBar.chosen.pairTypes = ["", ""];
    return this.guarded(() => this.#show("Pairs"));
  }

  clearButton() {
    const onclick = () => {
      this.#filterBar.reset();
      this.guarded(() => this.#show(this.view));
    };
    return el("button.link", { onclick }, "Clear the filters");
  }

  /** @param {View} view @param {{ keepsPlace?: boolean }} options */
  async #show(view, { keepsPlace = false } = {}) {
    this.view = view;
    const choose = (/** @type {View} */ other) => this.guarded(() => this.#show(other));
    fill(this.#views, viewButtons(Object.keys(VIEWS), view, choose));
    this.#filterBar.draw(view, this.contents);
    this.#body.hidden = this.#filterBar.node.hidden = false;
    const place = this.#findings.scrollTop;
    await this.#draw({ keepsSubject: keepsPlace });
    if (keepsPlace) this.#findings.scrollTop = place;
  }

  async #draw({ keepsSubject = false } = {}) {
    const request = (this.#drawing = {});
    this.#body.ariaBusy = "true";
    try {
      const { node, footer, first } = this.contents.concepts
        ? await VIEWS[this.view](this)
        : {
            node: nothing("No mentions yet", "Findings appear here once the documents are tagged."),
          };
      if (request !== this.#drawing) return;
      const hadFocus = this.#findings.contains(document.activeElement);
      fill(this.#findings, node).scrollTo(0, 0);
      fill(this.#footer, footer);
      if (hadFocus) this.#findings.focus({ preventScroll: true });
      const isKept = keepsSubject && this.subject && (await this.#showEvidence(this.subject));
      if (!isKept && request === this.#drawing) await this.#showEvidence(first ?? null);
    } finally {
      if (request === this.#drawing) this.#body.ariaBusy = "false";
    }
  }

  /** Gives whether there is any. @param {Subject | null} subject */
  async #showEvidence(subject) {
    this.subject = subject;
    const [exact, row] = subject ? [subjectKey(subject), rowKey(subject)] : [];
    for (const node of this.#findings.querySelectorAll("[data-subject], [data-row]")) {
      const isChosen = subject && (node.dataset.subject === exact || node.dataset.row === row);
      node.classList.toggle("chosen", Boolean(isChosen));
    }
    if (subject) return this.#evidence.show(subject);
    this.#evidence.clear();
    return false;
  }

  #drawSummary() {
    const { documents, concepts, notices } = this.contents;
    const onclick = () => this.guarded(() => this.#download(button));
    const title = "A workbook of the concepts, pairs and evidence that pass the filters";
    const button = el("button.primary", { onclick, title, disabled: !concepts }, "Download");
    fill(
      this.#summary,
      el("span.quiet", `${counted(documents, "document")}, ${counted(concepts, "concept")}`),
      keepButton(this),
      button,
    );
    fill(this.notices, messages("notice", notices));
  }

  /** @param {HTMLButtonElement} button */
  async #download(button) {
    button.disabled = true;
    try {
      const begin = () => this.ask("download_findings", { filters: this.filters });
      /** @type {import("../calls.js").WrittenWorkbook | undefined} */
      const written = await this.#withProgress(begin, "Writing the workbook…");
      if (!written) return;
      download(written.address);
      fill(this.notices, messages("notice", [...this.contents.notices, ...written.notices]));
    } finally {
      button.disabled = false;
    }
  }
}
