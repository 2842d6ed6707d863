// The gallery as the page shows it: what Python sent, with the pending decisions laid over it.
// A face is its row in the gallery. data.py describes `layout` and `answers`.

let layout, answers;
let facesByKey; // Exact copies of a photo share their faces' keys.
let leastSureFirst; // Fixed when the page opens, so that faces do not shuffle under the pointer.

// A decision is {action, name}. These map the key of a face, or of a merged name, to one.
let applied = new Map(); // In the gallery. These also have the other columns of the file.
const pending = new Map(); // Made here, and not in `answers` yet.
let standing = new Map(); // Both together, less what was withdrawn.
let merges, appliedMerges;

// For each face: its name, the name that it is filed under, and who decided.
let nameOf, filedUnder, decidedBy;
let formerName = new Map(); // Of the faces that facelib has changed lately.

// Part of the hash is enough, and browsers store only a few megabytes.
const keyFor = (sha256, box) => `${sha256.slice(0, 16)} ${box.join(" ")}`;
const boxOf = (face) => ["x", "y", "w", "h"].map((side) => layout.faces[side][face]);
const photoOf = (face) => layout.faces.photo[face];
const keyOf = (face) => keyFor(layout.photos.sha256[photoOf(face)], boxOf(face));
const MERGE = "merge ";
const mergeKey = (name) => MERGE + name;
const oldNameIn = (key) => (key.startsWith(MERGE) ? key.slice(MERGE.length) : "");

const answerFor = (column, face) => answers.texts[answers.faces[column][face]];
const confidenceOf = (face) => answers.faces.confidence[face];
const personOf = (face) => answers.faces.person[face];
const isYours = (face) => decidedBy[face] === "you";
const isDoubtful = (face) => !isYours(face) && answers.faces.doubtful[face] === 1;
const standsUnder = (face) => nameOf[face] || filedUnder[face];
const inWords = (name) => name || "nobody listed";

function takeLayout(sent) {
  if (sent.id !== layout?.id) leastSureFirst = undefined;
  layout = sent;
  facesByKey = groupBy(range(0, layout.faces.photo.length), keyOf);
}

function takeAnswers(sent) {
  answers = sent;
  if (!leastSureFirst) {
    const faces = range(0, layout.faces.photo.length);
    leastSureFirst = faces.sort((a, b) => confidenceOf(a) - confidenceOf(b));
    formerName = new Map();
  }
  applied = new Map(answers.corrections.map((row) => [keyOfRow(row), row]));
  appliedMerges = mergesIn(applied);
}

function keyOfRow(row) {
  if (row.action === "merge") return mergeKey(row.old_name);
  return row.face >= 0 ? keyOf(row.face) : keyFor(row.sha256, [row.x, row.y, row.w, row.h]);
}

// What each merged name is called in the end, as in `merges` of corrections.py.
function mergesIn(decisions) {
  const now = new Map();
  for (const [key, decision] of decisions) {
    const old = oldNameIn(key);
    if (!old) continue;
    const name = (now.get(decision.name) ?? old) === old ? decision.name : now.get(decision.name);
    for (const [earlier, later] of now) if (later === old) now.set(earlier, name);
    now.set(old, name);
  }
  return now;
}

const merged = (name, known = merges) => known.get(name) ?? name;

function layDecisionsOver() {
  standing = new Map(applied);
  for (const [key, decision] of pending) {
    standing.delete(key);
    if (decision.action !== "withdraw") standing.set(key, decision);
  }
  merges = mergesIn(standing);
  const before = answers.texts.map((name) => merged(name, appliedMerges));
  const now = answers.texts.map((name) => merged(name));
  const { given_name: given, name: named } = answers.faces;
  filedUnder = given.map((name) => now[name]);
  // A face that has its folder's name follows the folder, also out of a merge that is withdrawn.
  nameOf = named.map((name, face) =>
    before[name] === before[given[face]] ? filedUnder[face] : now[name],
  );
  decidedBy = named.map(() => "facelib");
  for (const key of new Set([...applied.keys(), ...standing.keys()])) {
    for (const face of facesByKey.get(key) ?? []) {
      decidedBy[face] = standing.has(key) ? "you" : "nobody yet";
      if (standing.has(key)) nameOf[face] = merged(standing.get(key).name);
    }
  }
}

function statusOf(face) {
  if (decidedBy[face] !== "facelib") return isYours(face) ? "yours" : "withdrawn";
  if (!nameOf[face]) return answerFor("status", face);
  return nameOf[face] === filedUnder[face] ? "kept" : "renamed";
}

// Those that a merge has not settled, under today's names.
function openFindings() {
  return answers.findings
    .filter((found) => !found.name || merged(found.name))
    .map((found) => ({ ...found, name: merged(found.name), other_name: merged(found.other_name) }))
    .filter((found) => !found.name || found.name !== found.other_name);
}

const kindInWords = (kind) => kind.replaceAll("_", " ");

// A decision as a row of corrections.csv, or nothing if its face is not in the gallery.
function rowFor(key, { action, name }) {
  if (oldNameIn(key)) return { name, action, old_name: oldNameIn(key) };
  const face = facesByKey.get(key)?.[0];
  if (face === undefined) return applied.has(key) && { ...applied.get(key), name, action };
  const [x, y, w, h] = boxOf(face);
  const [photo, sha256] = ["photo", "sha256"].map((column) => layout.photos[column][photoOf(face)]);
  return { photo, sha256, x, y, w, h, name, action };
}
