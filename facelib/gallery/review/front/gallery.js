// The gallery as the page shows it: what Python sent, with the pending decisions laid over it.
// A face is its row in the gallery. data.py describes `layout` and `answers`.

let layout, answers;
let faceByKey;
let leastSureFirst; // Fixed when the page opens, so that faces do not shuffle under the pointer.

// Decisions are rows, as in replay.js.
let pending = []; // Made here, and not in `answers.log` yet.
let applied; // What `answers.log` alone comes to.
let standing; // The rows in force, once the pending ones are added.
let nameIn, called; // What a row's name, and a given name, are called then.
let carried; // The same for the names in `answers`.

// For each face: its name, the name that it is filed under, and the row that names it, if any.
let nameOf, filedUnder, decisionOf;
let reopened; // Faces that facelib will decide again.
let formerName = new Map(); // Of the faces that facelib has changed lately.

const BOX = ["x", "y", "w", "h"];
const keyFor = (sha256, box) => `${sha256.slice(0, 16)} ${box.join(" ")}`;
const keyOfRow = (row) => keyFor(row.sha256, [row.x, row.y, row.w, row.h]);
const boxOf = (face) => BOX.map((side) => layout.faces[side][face]);
const photoOf = (face) => layout.faces.photo[face];
const keyOf = (face) => keyFor(layout.photos.sha256[photoOf(face)], boxOf(face));

const answerFor = (column, face) => answers.texts[answers.faces[column][face]];
const confidenceOf = (face) => answers.faces.confidence[face];
const personOf = (face) => answers.faces.person[face];
const isYours = (face) => decisionOf[face] !== undefined;
const isWaiting = (face) => decisionOf[face]?.waits === true;
const isDoubtful = (face) => !isYours(face) && answers.faces.doubtful[face] === 1;
const standsUnder = (face) => nameOf[face] || filedUnder[face];
const inWords = (name) => name || "nobody listed";
const merged = (name) => carried.get(name) ?? name;
const merges = () => standing.filter((row) => row.old_name);

// A number that a face shares with its copies, and with no other face.
function pictureNumber(face) {
  const copies = answers.faces.duplicate_group[face];
  return copies >= 0 ? copies : -1 - face;
}

const areCopies = (face, other) => pictureNumber(face) === pictureNumber(other);
const pictureOf = (row) => (row.face >= 0 ? pictureNumber(row.face) : keyOfRow(row));

function takeLayout(sent) {
  if (sent.id !== layout?.id) leastSureFirst = undefined;
  layout = sent;
  faceByKey = new Map(layout.faces.photo.map((_, face) => [keyOf(face), face]));
}

function takeAnswers(sent) {
  answers = sent;
  if (!leastSureFirst) {
    const faces = range(0, layout.faces.photo.length);
    leastSureFirst = faces.sort((a, b) => confidenceOf(a) - confidenceOf(b));
    formerName = new Map();
  }
  applied = replay(answers.log, pictureOf);
}

// The columns that say which face a row is about.
function rowAbout(face) {
  const [x, y, w, h] = boxOf(face);
  const [photo, sha256] = ["photo", "sha256"].map((column) => layout.photos[column][photoOf(face)]);
  return { photo, sha256, x, y, w, h, thumbnail_hash: layout.faces.thumbnail_hash[face] ?? "" };
}

function faceIn(row) {
  if (!row.sha256) return -1;
  const byPixels = () => layout.faces.thumbnail_hash.indexOf(row.thumbnail_hash || null);
  return faceByKey.get(keyOfRow(row)) ?? byPixels();
}

function layDecisionsOver() {
  const waiting = pending.map((row) => ({ ...row, face: faceIn(row), waits: true }));
  const time = ({ decided_at: text }) => Date.parse(text) || 0;
  const rows = [...answers.log, ...waiting].sort((a, b) => time(a) - time(b));
  ({ standing, nameIn, called } = waiting.length ? replay(rows, pictureOf) : applied);

  // A name in `answers` goes where the given name or the row that it came from goes.
  const { given_name: given, unaided, name: named } = answers.faces;
  const before = answers.texts.map(applied.called);
  const now = answers.texts.map(called);
  const naming = applied.standing.filter((row) => !row.old_name && row.action !== "not");
  carried = new Map(naming.map((row) => [applied.nameIn.get(row), nameIn.get(row)]));
  const listed = [...new Set(given)];
  const unchanged = listed.filter((text) => before[text] === answers.texts[text]);
  for (const text of [...listed, ...unchanged]) carried.set(before[text], now[text]);
  carried.delete("");
  filedUnder = given.map((text) => now[text]);
  nameOf = named.map((text, face) =>
    before[unaided[face]] === answers.texts[text] ? now[unaided[face]] : merged(answers.texts[text]),
  );

  const aboutFaces = standing.filter((row) => row.face >= 0);
  const byPicture = groupBy(aboutFaces, pictureOf);
  const spokenOf = new Set(applied.standing.map(pictureOf));
  [decisionOf, reopened] = [new Array(named.length), new Set()];
  for (const face of named.keys()) {
    const picture = pictureNumber(face);
    const here = byPicture.get(picture) ?? [];
    const withdrawn = spokenOf.has(picture) && here.every((row) => row.waits);
    if (withdrawn) nameOf[face] = now[unaided[face]];
    for (const row of here) {
      if (row.action !== "not") [decisionOf[face], nameOf[face]] = [row, nameIn.get(row)];
      else if (nameOf[face] === nameIn.get(row)) nameOf[face] = "";
    }
    if (!isYours(face) && (withdrawn || here.some((row) => row.waits))) reopened.add(face);
  }
}

function statusOf(face) {
  if (isYours(face)) return "yours";
  if (reopened.has(face)) return "reopened";
  if (!nameOf[face]) return answerFor("name", face) ? "stranger" : answerFor("status", face);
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
