// @ts-check
// The fields for fetching from PubMed: a search, which is counted before any download, and ids.

import { attempt, checkbox, field } from "./dialog.js";
import { counted, el, fill, messages } from "./dom.js";

/**
 * @typedef {import("./calls.js").SearchReply} Found
 * @typedef {{ ids: string, full_text: boolean }} Wanted
 */

// A search that matches more is likely to be broader than was meant, so only a sample is offered.
const MAX_UNASKED = 1000;
const SAMPLE = 100;

export class PubMedForm {
  /** @type {Found | null} What the query, as it now stands, finds. */
  #found = null;
  #query = el("input", {
    type: "search",
    "aria-label": "Search PubMed",
    placeholder: "colchicine AND gout[mh] AND 2020:2025[dp]",
  });
  #button = el("button", { type: "button" }, "Search");
  #outcome = el(".search-outcome", { role: "status" });
  #problems = el("");
  #amount = el("input", { type: "number", min: 0, "aria-label": "Records to fetch" });
  #ids = el("textarea", { rows: 1, placeholder: "31415926, PMC2718281" });
  #fullText = checkbox("Take the full text where PMC has it as open access");

  /** @param {import("./calls.js").Call<import("./calls.js").PubMedCalls>} call */
  constructor(call) {
    this.call = call;
    this.#button.onclick = () => attempt(this.#button, this.#problems, () => this.#search());
    /** @param {KeyboardEvent} event */
    this.#query.onkeydown = (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.#button.click();
    };
    this.#query.oninput = () => {
      this.#found = null;
      fill(this.#outcome);
    };
    this.node = el(
      ".pubmed-form",
      el(".field", el("span", "Search PubMed"), el(".search-row", this.#query, this.#button)),
      this.#problems,
      this.#outcome,
      field(
        "Fetch PubMed ids",
        this.#ids,
        "PMIDs, or PMC ids for full texts. Only the search and the ids are sent to NCBI.",
      ),
      this.#fullText[1],
    );
  }

  focus() {
    this.#query.focus({ preventScroll: true });
  }

  /**
   * Undefined if the search had not been counted yet. It then is, for the user to see first.
   * @returns {Promise<Wanted | undefined>}
   */
  async wanted() {
    if (this.#query.value.trim() && !this.#found) {
      await this.#search();
      return undefined;
    }
    const searched = this.#found?.ids.slice(0, Number(this.#amount.value)) ?? [];
    const ids = [...searched, this.#ids.value.replace(/\p{Surrogate}/gu, "")].join(" ").trim();
    return { ids, full_text: this.#fullText[0].checked };
  }

  async #search() {
    const query = this.#query.value;
    fill(this.#outcome, el("p.quiet", "Searching…"));
    try {
      const found = await this.call("search_pubmed", {
        query: query.replace(/\p{Surrogate}/gu, ""),
      });
      if (query === this.#query.value) this.#found = found;
    } finally {
      fill(this.#outcome, this.#found && this.#drawn(this.#found));
    }
  }

  /** @param {Found} found */
  #drawn({ count, ids, translation, warnings }) {
    this.#amount.max = ids.length;
    this.#amount.value = count > MAX_UNASKED ? Math.min(ids.length, SAMPLE) : ids.length;
    const ceiling = count > ids.length ? `, up to ${ids.length.toLocaleString("en")}` : "";
    return [
      el(
        ".row",
        el("strong", count ? `${counted(count, "record")} found` : "No record was found"),
        count > 0 && el("label.check", `Best matches to fetch${ceiling}`, this.#amount),
      ),
      translation && el("small.quiet", `PubMed searched for ${translation}`),
      messages("notice", warnings),
    ];
  }
}
