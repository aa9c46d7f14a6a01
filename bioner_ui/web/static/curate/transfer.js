// Getting documents in and out.

import { counted, download, el, fill, messages } from "../dom.js";
import { checkbox, field, openDialog, select } from "../dialog.js";

const MENTIONS_ARE = [
  ["auto", "Suggestions if scored, else confirmed"],
  ["suggestions", "Suggestions to check"],
  ["confirmed", "Confirmed"],
  ["finished", "Confirmed, in finished documents"],
];
const PROGRESS_MS = 1000;
const MOST_LISTED = 1000;

export async function addDocumentsDialog(app) {
  const text = el("textarea", { rows: 5, autofocus: true });
  const [byParagraph, byParagraphRow] = checkbox("A blank line starts a new document");
  const files = el("input", { type: "file", multiple: true });
  const format = select([["", "Recognise it"], ...app.lists.readable]);
  const mentionsAre = select(MENTIONS_ARE);
  const pubmed = el("textarea", {
    rows: 2,
    placeholder: "One or more, with spaces or commas between",
  });
  const progress = el("p.quiet", { role: "status" });
  const projectId = app.project.id;
  let importName = null;

  const run = async () => {
    const uploads = [];
    for (const file of files.files) {
      if (!dialog.node.open) return;
      progress.textContent = `Uploading ${file.name}…`;
      uploads.push(await app.upload(file));
    }
    if (!dialog.node.open) return;
    importName = crypto.getRandomValues(new BigUint64Array(2)).join("-");
    dialog.cancel.textContent = "Stop";
    progress.textContent = "Adding…";
    const timer = setInterval(async () => {
      const activity = await app.call("activity", { project_id: projectId }).catch(() => null);
      if (activity && progress.textContent)
        progress.textContent = `Adding… ${counted(activity.documents, "document")} so far.`;
    }, PROGRESS_MS);
    try {
      const report = await app.call("add_documents", {
        project_id: projectId,
        text: text.value.toWellFormed(),
        by_paragraph: byParagraph.checked,
        uploads,
        format: format.value,
        mentions_are: mentionsAre.value,
        pubmed_ids: pubmed.value.toWellFormed(),
        import_name: importName,
      });
      // With nothing added, the form stays as it was filled in.
      if (!report.added && !report.stopped)
        throw new Error(
          [...report.failures, ...report.duplicates].slice(0, 10).join(" ") || "Nothing was added.",
        );
      // After Stop, the curator may have gone on to other work.
      if (dialog.node.open || (app.project?.id === projectId && app.view === "Documents"))
        await app.showProject(projectId);
      const { failures, duplicates, notices, stopped } = report;
      if (stopped || failures.length + duplicates.length + notices.length) showReport(app, report);
      return report;
    } finally {
      clearInterval(timer);
      importName = null;
      dialog.cancel.textContent = "Cancel";
    }
  };
  const content = [
    field("Paste text", text),
    byParagraphRow,
    field(
      "Upload files",
      files,
      "Text, PubMed, PubTator, BioC, brat, CoNLL, CSV, Excel, JSON from other tools, or a zip of them.",
    ),
    field("Fetch PubMed ids", pubmed, "Only the ids are sent to NCBI."),
    el(
      "details",
      el("summary", "Options for files"),
      el(".two", field("Format", format), field("Their mentions are", mentionsAre)),
    ),
    progress,
  ];
  const dialog = openDialog(app, "Add documents", content, {
    label: "Add",
    run: () => run().finally(() => (progress.textContent = "")),
  });
  await dialog.closed;
  if (importName) await app.call("stop_adding", { project_id: projectId, import_name: importName });
}

function showReport(app, { added, failures, duplicates, notices, stopped }) {
  const list = (kind, lines, heading) => {
    const more =
      lines.length > MOST_LISTED
        ? [`And ${(lines.length - MOST_LISTED).toLocaleString("en")} more.`]
        : [];
    return messages(
      kind,
      [...lines.slice(0, MOST_LISTED), ...more],
      `${heading} (${lines.length.toLocaleString("en")})`,
    );
  };
  openDialog(app, `${stopped ? "Stopped after" : "Added"} ${counted(added, "document")}`, [
    stopped && el("p", "Those that were added stay. Add the same again to get the rest."),
    list("error", failures, "Failed"),
    list("notice", duplicates, "Duplicates, not added"),
    list("notice", notices, "Worth a look"),
  ]);
}

export function exportDialog(app) {
  const format = select(app.lists.writable, { autofocus: true });
  const [unfinished, unfinishedRow] = checkbox(
    "Include unfinished documents, with their suggestions",
  );
  const outcome = el("");
  const run = async () => {
    fill(outcome);
    await app.allSaved();
    const result = await app.call("export", {
      project_id: app.project.id,
      format: format.value,
      unfinished: unfinished.checked,
    });
    download(result.download);
    fill(
      outcome,
      el("p", { role: "status" }, `Exported ${counted(result.documents, "document")}.`),
      messages("notice", result.notices),
    );
    cancel.textContent = "Close";
  };
  const hint = "JSON Lines and BioC hold everything. The others list what they leave out.";
  const { cancel } = openDialog(
    app,
    "Export",
    [field("Format", format, hint), unfinishedRow, outcome],
    { label: "Download", run },
  );
}
