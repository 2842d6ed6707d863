// Corrections that the gallery does not hold yet. They are keyed by the photo's content and the
// box, so they reach every exact copy and outlive a new run of `facelib clean`.

const STORAGE_KEY = `facelib review ${location.pathname}`;
const undoSteps = [];
let pending = new Map();

// Part of the hash is enough here, and browsers store only a few megabytes.
const keyFor = (sha256, box) => `${sha256.slice(0, 16)} ${box.join(" ")}`;
const keyOf = (face) => keyFor(photos.sha256[faces.photo[face]], boxOf(face));
const isPending = (face) => pending.size > 0 && pending.has(keyOf(face));
const nameOf = (face) => (isPending(face) ? pending.get(keyOf(face)) : storedName(face));
const applied = new Map(data.corrections.map((row) => [keyFor(row[1], row.slice(2, 6)), row]));
const isCorrected = (face) =>
  isPending(face) || applied.has(keyOf(face)) || statusOf(face) === "corrected";

function loadPending() {
  try {
    pending = new Map(JSON.parse(localStorage.getItem(STORAGE_KEY)));
  } catch {
    return;
  }
  const done = [...pending].filter(([key, name]) => sameName(applied.get(key)?.[6], name));
  if (done.length) setPending(done.map(([key]) => [key, undefined]));
}

// Each change is a key and a name, where "" is nobody listed and undefined is no correction.
function setPending(changes) {
  for (const [key, name] of changes)
    name === undefined ? pending.delete(key) : pending.set(key, name);
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify([...pending]));
    onbeforeunload = null;
  } catch {
    onbeforeunload = (event) => event.preventDefault();
    setTimeout(() => say("This browser cannot keep your work. Save it before you leave."));
  }
}

function correct(list, nameFor) {
  const changes = list.map((face) => [keyOf(face), nameFor(face)]);
  undoSteps.push({ face: list[0], before: changes.map(([key]) => [key, pending.get(key)]) });
  setPending(changes);
}

const plain = (name) =>
  name
    .normalize("NFKC")
    .replace(/[\s_]+/g, " ")
    .trim()
    .toLowerCase();
const sameName = (a, b) => a !== undefined && plain(a) === plain(b);
const knownNames = () => [...new Set([...data.names, ...pending.values()])].filter(Boolean);

// The gallery's own corrections come first, so that the file is a complete record.
function correctionsCsv() {
  const rows = new Map(applied);
  for (const face of range(0, faceCount).filter(isPending)) {
    const photo = faces.photo[face];
    rows.delete(keyOf(face));
    rows.set(keyOf(face), [
      photos.photo[photo],
      photos.sha256[photo],
      ...boxOf(face),
      nameOf(face),
    ]);
  }
  const header = ["photo", "sha256", "x", "y", "w", "h", "name"];
  return [header, ...rows.values()].map((row) => `${row.map(csvCell).join(",")}\n`).join("");
}

// The same escaping as files.write_csv: no text may start a formula.
function csvCell(value) {
  const text = String(value).replace(/^(?='*[=+\-@\t\r])/, "'");
  return /[",;\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
