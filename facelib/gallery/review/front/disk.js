// The host of review.html: decisions wait in the browser until they are saved as a file.

const ADDRESS = `facelib review ${location.pathname}`;
const FORMAT_1 = ["photo", "sha256", "x", "y", "w", "h", "name"];
let storageWorks = true;

const host = {
  id: ADDRESS,
  changesAre: "Faces whose name the last run or correction changed.",
  nextStep:
    "Save corrections.csv, and run facelib clean again with --corrections and that file. " +
    "Then reload this page to see what followed.",

  open() {
    const data = JSON.parse($("data").textContent);
    takeLayout(data.layout);
    takeAnswers(data.answers);
    formerName = new Map(data.changes);
    changePending([]);
    $("save").hidden = false;
    addEventListener("storage", (event) => {
      if (event.key !== ADDRESS) return;
      readPending();
      layDecisionsOver();
      draw();
    });
    start();
  },

  submit: changePending,

  // A page opened from disk may load scripts, but not fetch data.
  chunk: (index) =>
    new Promise((resolve, reject) => {
      const src = `${layout.folder}/${layout.chunks[index]}`;
      const script = element("script", { src, resolve });
      script.onload = () => script.remove();
      script.onerror = () =>
        reject(new Error(`Reload the page, and keep the folder ${layout.folder} beside it.`));
      document.head.append(script);
    }),

  // The photo may have moved along with the gallery, or stayed where it was.
  async photoAddresses(photo) {
    const preview = layout.previews[layout.photos.sha256[photo].slice(0, 32)];
    if (preview) return [`${layout.folder}/${preview}`];
    const path = layout.photos.photo[photo].split("/").map(encodeURIComponent).join("/");
    return layout.roots.map((root) => new URL(path, new URL(root, location.href)).href);
  },

  save() {
    // The byte-order mark tells a spreadsheet that the text is UTF-8.
    const file = new Blob(["\ufeff", correctionsCsv()], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
    say("Saved. Run facelib clean again with --corrections and that file, then reload this page.");
  },
};

function receiveChunk(parts) {
  document.currentScript.resolve(parts);
}

function readPending() {
  if (!storageWorks) return;
  pending.clear();
  for (const [key, decision] of recallDecisions(ADDRESS)) pending.set(key, decision);
}

function changePending(changes) {
  readPending();
  for (const [key, decision] of changes) setLast(pending, key, decision);
  for (const [key, decision] of pending) if (isApplied(key, decision)) pending.delete(key);
  storageWorks = storeDecisions(ADDRESS, pending);
  onbeforeunload = storageWorks || !pending.size ? null : (event) => event.preventDefault();
  if (storageWorks) showState("This browser keeps your work until you apply it.");
  else showState("This browser cannot keep your work. Save it before you leave.", true);
}

function isApplied(key, { action, name }) {
  const row = applied.get(key);
  if (!row) return action === "withdraw";
  const today = (name) => nameKey(merged(name, appliedMerges));
  return row.action === action && today(row.name) === today(name);
}

// The gallery's own corrections come first, so that the file is a complete record.
function correctionsCsv() {
  const older = [...applied].filter(([key]) => !pending.has(key));
  const rows = [
    ...older.map(([, row]) => ({ ...row, applied: "yes" })),
    ...[...pending].map(([key, decision]) => rowFor(key, decision)).filter(Boolean),
  ];
  const plain = rows.every((row) => row.action === "name" && !row.applied);
  const columns = plain ? FORMAT_1 : [...FORMAT_1, "action", "old_name", "applied"];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column] ?? ""))];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
}

// The same escaping as files.write_csv: no text may start a formula.
function csvCell(value) {
  const text = String(value).replace(/^(?='*[=+\-@\t\r])/, "'");
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
