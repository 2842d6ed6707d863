// The host of review.html: decisions wait in the browser until they are saved as a file.

const host = {
  id: `facelib review ${location.pathname}`,
  address: `facelib review ${location.pathname}`,
  changesAre: "Faces whose name the last run or correction changed.",
  nextStep:
    "Save corrections.csv, and run facelib clean again with --corrections and that file. " +
    "Then reload this page to see what followed.",

  open() {
    const data = JSON.parse($("data").textContent);
    takeLayout(data.layout);
    takeAnswers(data.answers);
    formerName = new Map(data.changes);
    readPending();
    changePending(pending);
    $("save").hidden = false;
    addEventListener("storage", (event) => {
      if (event.key !== host.address) return;
      readPending();
      layDecisionsOver();
      host.showProgress();
      draw();
    });
    start();
  },

  handOver() {}, // The user does that, by saving a file.

  showProgress() {
    if (!storageWorks) {
      return showState("This browser cannot keep your work. Save it before you leave.", true);
    }
    const waiting = standing.filter((row) => row.waits).length;
    const done = `${count(standing.length - waiting, "decision")} applied`;
    const rest = `${number(pending.length)} waiting in this browser`;
    showState(`${done}, ${pending.length ? rest : "none waiting"}.`);
  },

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
    readPending();
    changePending(pending.map((row) => ({ ...row, left: true })));
    // The byte-order mark tells a spreadsheet that the text is UTF-8.
    const file = new Blob(["\ufeff", correctionsCsv()], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
    say("Saved. Run facelib clean again with --corrections and that file, then reload this page.");
  },
};

function receiveChunk(parts) {
  document.currentScript.resolve(parts);
}

// The gallery's own corrections come first, so that the file is a complete record.
function correctionsCsv() {
  const rows = [...applied.standing.map((row) => ({ ...row, applied: "yes" })), ...pending];
  const columns = [...COLUMNS, "applied"];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column] ?? ""))];
  return lines.map((cells) => `${cells.map(csvCell).join(",")}\n`).join("");
}

// The same escaping as files.write_csv: no text may start a formula.
function csvCell(value) {
  const text = String(value).replace(/^(?='*[=+\-@\t\r])/, "'");
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
