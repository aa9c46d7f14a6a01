// The queue, and the job that is shown: its figures, curves, outcome and log.

import { projectChanged } from "../api.js";
import { attempt, openDialog } from "../dialog.js";
import { download, el, fill, messages, table } from "../dom.js";
import { Curves } from "./curves.js";
import { ROLES } from "./improve.js";
import { hubToken, price, rentedLine, tokenField } from "./renting.js";

const POLL_MS = 1500;
const RESUMABLE = ["failed", "cancelled", "interrupted"];
const INTERRUPTED = "It stopped when its process or this computer did.";
const FROM_CHECKPOINT = "Resume goes on from its last checkpoint.";
const AFRESH = "It has no checkpoint, so Resume starts from the beginning.";
const DELETED = "Its model has been deleted.";
const OUT_OF_TOUCH =
  "This computer lost touch with it, and it may still be running until its time limit. Resume follows it again, and Cancel stops it.";

export class JobsPanel {
  constructor(app) {
    this.app = app;
    this.shown = null;
    this.compared = new Set();
    this.curves = new Curves();
    this.parts = Object.fromEntries(
      ["list", "heading", "figures", "outcome"].map((name) => [name, el(`.${name}`)]),
    );
    this.drawn = {};
    [this.problems, this.offline, this.log] = [el(""), el(""), el("pre.log", { tabIndex: 0 })];
    const { list, heading, figures, outcome } = this.parts;
    const log = el("details", el("summary", "Log"), this.log);
    this.details = el(
      ".card.stack",
      { hidden: true },
      heading,
      this.problems,
      outcome,
      figures,
      this.curves.node,
      log,
    );
    this.node = el(".jobs", this.offline, el(".card.stack", el("h2", "Jobs"), list), this.details);
  }

  show(id) {
    this.shown = id;
    fill(this.problems);
    this.watch();
  }

  async watch() {
    clearTimeout(this.timer);
    const request = (this.request = {});
    try {
      const state = await this.app.call("watch", {
        shown: this.shown,
        compared: [...this.compared],
      });
      if (request !== this.request) return;
      fill(this.offline);
      this.draw(state);
    } catch (error) {
      if (request !== this.request) return;
      fill(this.offline, messages("error", [`${error.message} Jobs go on without this page.`]));
    }
    if (this.node.checkVisibility()) this.timer = setTimeout(() => this.watch(), POLL_MS);
  }

  /** Draws a part only when what it shows has changed, so that a click on it is never lost. */
  part(name, state, content) {
    if (this.drawn[name] !== (this.drawn[name] = JSON.stringify(state)))
      fill(this.parts[name], content());
  }

  draw({ jobs, shown, inputs, stopping, afresh, curves, log, result }) {
    const job = jobs.find(({ id }) => id === shown);
    const none = () =>
      el("p.quiet", "None yet. A job goes on if you close this page or stop the app.");
    this.part("list", [shown, jobs.map(({ id, status }) => [id, status])], () =>
      job ? jobs.map((own) => this.row(own, shown)) : none(),
    );
    this.details.hidden = !job;
    // What went wrong with a job is no news once it is done, or beside another.
    const subject = JSON.stringify([shown, job?.status === "done"]);
    if (this.subject !== (this.subject = subject)) fill(this.problems);
    if (!job) return;
    const project = this.app.lists.projects.find(({ id }) => id === job.project);
    this.part("heading", [job.id, job.status, job.rental], () => this.heading(job, inputs));
    this.part("figures", job, () => figures(job));
    this.part("outcome", [job.id, job.status, stopping, afresh, result, project], () =>
      this.outcome({ ...job, stopping, afresh }, result, project),
    );
    this.curves.draw(curves);
    if (this.log.textContent !== log) {
      const follows = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < 30;
      this.log.textContent = log;
      if (follows) this.log.scrollTop = this.log.scrollHeight;
    }
  }

  row({ id, name, title, status, devices }, shown) {
    const onchange = ({ target }) => {
      this.compared[target.checked ? "add" : "delete"](id);
      this.watch();
    };
    return el(
      ".job",
      el(
        "button",
        { "aria-pressed": id === shown, onclick: () => this.show(id) },
        el("strong", name),
        el("span.quiet", `${title} · ${devices.join(" ")}`),
        el("span.badge", { "data-status": status }, status),
      ),
      el(
        "label.check",
        el("input", {
          type: "checkbox",
          checked: this.compared.has(id),
          "aria-label": `Compare ${name}`,
          onchange,
        }),
        "Compare",
      ),
    );
  }

  button(label, work, selector = "button") {
    return el(selector, { onclick: ({ target }) => attempt(target, this.problems, work) }, label);
  }

  heading({ id, name, status, rental }, inputs) {
    const { app } = this;
    if (!app.lists.may_improve) return el("h2", name);
    const act = (action) => async () => {
      this.show((await app.call("act", { job_id: id, action, token: hubToken.value })) ?? id);
      return true;
    };
    /** A rented job needs the token, and is never paid for again unasked. */
    const asked = (label, action, selector) => {
      const content = () => [action !== "cancel" && price(rental), tokenField(app)];
      const [title, confirm] =
        action === "cancel" ? [`Stop ${name}?`, "Stop it"] : [`${label}: ${name}`, "Rent it"];
      const ask = () => openDialog(app, title, content(), { label: confirm, run: act(action) });
      return this.button(label, rental ? ask : act(action), selector);
    };
    const remove = () => {
      const warning = el(
        "p",
        "It stops, and its copy of the data, its checkpoint and its log go. A model that it made stays.",
      );
      openDialog(app, `Delete the job ${name}?`, [warning, rental?.bucket && tokenField(app)], {
        label: "Delete",
        run: act("delete"),
        danger: true,
      }).cancel.focus();
    };
    const isActive = status === "queued" || status === "running";
    if (!app.lists.may_train)
      return el(".row", el("h2", name), isActive && !rental && asked("Cancel", "cancel"));
    const getRecipe = async () => download(await app.call("download_job", { job_id: id }));
    const row = el(
      ".row",
      el("h2", name),
      el(
        ".group",
        (isActive || (rental && status === "interrupted")) && asked("Cancel", "cancel"),
        RESUMABLE.includes(status) && asked("Resume", "resume", "button.primary"),
        !isActive && asked("Run again", "rerun"),
        this.button("Download the recipe", getRecipe),
        this.button("Delete…", remove, "button.danger"),
      ),
    );
    return [row, el("p.quiet.small", inputs), rental && rentedLine(rental)];
  }

  outcome({ name, status, failure, rental, stopping, afresh }, result, project) {
    const resuming = afresh ? AFRESH : FROM_CHECKPOINT;
    if (stopping) return el("p.quiet", { role: "status" }, "Writing a checkpoint, then stopping…");
    if (status === "failed") return [messages("error", [failure]), afresh && el("p.quiet", AFRESH)];
    if (status === "cancelled") return rental ? [] : el("p.quiet", `Cancelled. ${resuming}`);
    if (status === "interrupted")
      return messages(
        "notice",
        rental ? [OUT_OF_TOUCH, failure].filter(Boolean) : [`${INTERRUPTED} ${resuming}`],
      );
    if (status !== "done") return [];
    if (!result) return el("p.quiet", DELETED);
    const adopt = async () => {
      await this.app.call("adopt", { project_id: project.id, model: name });
      projectChanged(project.id);
      await this.app.refresh();
    };
    const saved = result.deleted ? DELETED : `The model is saved as ${name}.`;
    const [kind, verdict] = result.verdict ?? ["", saved];
    const present = project?.models[result.role];
    const isOffered = project && result.adoptable && present !== name;
    const isOutdated = isOffered && result.against && result.against !== present;
    const place = result.role === "tags" ? "" : ` as the ${ROLES[result.role]}`;
    const percent = (score) =>
      ["precision", "recall", "f1"].map((key) => (100 * score[key]).toFixed(1));
    const rows = result.rows ?? [
      ["Development data", "Precision", "Recall", "F1"],
      ...result.scores.map((own) => [own.data, ...percent(own)]),
    ];
    return [
      el(
        ".row",
        el("p.verdict", { role: "status", "data-verdict": kind }, verdict),
        result.deleted && result.verdict && el("span.quiet", DELETED),
        !result.deleted && present === name && el("span.badge", `“${project.name}” uses it`),
        isOffered &&
          this.button(
            `Adopt it${place} in “${project.name}”`,
            adopt,
            kind === "better" && !isOutdated ? "button.primary" : "button",
          ),
      ),
      isOutdated &&
        messages("notice", [
          `This is against ${result.against}. The project now uses ${present || "no model"}.`,
        ]),
      rows.length > 1 && table(rows[0], rows.slice(1)),
      result.notes && el("p.quiet.small", result.notes.join(" ")),
    ];
  }
}

function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function figures({ status, pace, rental, started_at: started, ended_at: ended }) {
  if (status === "queued") return el("p.quiet", "Waiting for its device.");
  const isRunning = status === "running";
  const before = rental
    ? "Waiting for the hardware, and installing…"
    : "Loading the model and reading the data…";
  if (!pace) return isRunning && el("p.quiet", before);
  const figure = (value, label) => el(".figure", el("strong", value), el("span.quiet", label));
  const left =
    pace.step === pace.steps
      ? "Saving"
      : pace.seconds_left === null
        ? "…"
        : duration(pace.seconds_left);
  return [
    figure(`${pace.step.toLocaleString("en")} of ${pace.steps.toLocaleString("en")}`, "steps"),
    isRunning
      ? figure(left, "time left")
      : status === "done" && figure(duration(ended - started), "since it last started"),
    figure(Math.round(pace.subwords_per_second).toLocaleString("en"), "sub-words a second"),
    figure(`${(pace.memory_bytes / 2 ** 30).toFixed(1)} GB`, "memory"),
    isRunning && el("progress", { value: pace.step / pace.steps, "aria-label": "Progress" }),
  ];
}
