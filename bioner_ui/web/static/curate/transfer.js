// Getting documents in and out.

import { counted, download, el, fill, messages } from "../dom.js";
import { checkbox, field, openDialog, select } from "../dialog.js";
import { duplicateList } from "../duplicates.js";
import { PubMedForm } from "../pubmed_form.js";

const MENTIONS_ARE = [
  ["auto", "Suggestions if scored, else confirmed"],
  ["suggestions", "Suggestions to check"],
  ["confirmed", "Confirmed"],
  ["finished", "Confirmed, in finished documents"],
];
const PROGRESS_MS = 1000;
const MOST_LISTED = 1000;

export async function addDocumentsDialog(app) {
  const text = el("textarea", { rows: 4, autofocus: true });
  const [byParagraph, byParagraphRow] = checkbox("A blank line starts a new document");
  const files = el("input", { type: "file", multiple: true });
  const format = select([["", "Recognise it"], ...app.lists.readable]);
  const mentionsAre = select(MENTIONS_ARE);
  const pubmed = new PubMedForm(app.call);
  const [keepDuplicates, keepDuplicatesRow] = checkbox(
    "Add a paper even if another source has given it",
  );
  const progress = el("p.quiet", { role: "status" });
  const refused = el("");
  const projectId = app.project.id;
  let importName = null;

  const run = async () => {
    fill(refused);
    const wanted = await pubmed.wanted();
    if (!wanted) return;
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
        pubmed_ids: wanted.ids,
        full_text: wanted.full_text,
        keep_duplicates: keepDuplicates.checked,
        import_name: importName,
      });
      // With nothing added, the form stays as it was filled in.
      const { failures, duplicate_rows: duplicates, notices, stopped } = report;
      if (!report.added && !stopped) {
        fill(refused, duplicateList(duplicates, { open: true }));
        const reasons = failures.slice(0, 10).join(" ");
        throw new Error(
          reasons || `Nothing was added${duplicates.length ? ": the project has it all" : ""}.`,
        );
      }
      // After Stop, the curator may have gone on to other work.
      if (dialog.node.open || (app.project?.id === projectId && app.view === "Documents"))
        await app.showProject(projectId);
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
      "Papers (PDF, JATS, Word), references (RIS, BibTeX, EndNote, PubMed), tables, annotated files, or a zip.",
    ),
    pubmed.node,
    el(
      "details",
      el("summary", "Options for files"),
      el(".two", field("Format", format), field("Their mentions are", mentionsAre)),
      keepDuplicatesRow,
    ),
    progress,
    refused,
  ];
  const dialog = openDialog(app, "Add documents", content, {
    label: "Add",
    run: () => run().finally(() => (progress.textContent = "")),
  });
  await dialog.closed;
  if (importName) await app.call("stop_adding", { project_id: projectId, import_name: importName });
}

function showReport(app, { added, failures, duplicate_rows: duplicates, notices, stopped }) {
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
  const title = `${stopped ? "Stopped after" : "Added"} ${counted(added, "document")}`;
  const { node } = openDialog(app, title, [
    stopped && el("p", "Those that were added stay. Add the same again to get the rest."),
    list("error", failures, "Failed"),
    duplicateList(duplicates, { open: true }),
    list("notice", notices, "Worth a look"),
  ]);
  node.classList.toggle("wide", duplicates.length > 0);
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
