// Making decisions and undoing them. The rows of one decision share a time, which identifies it.

const COLUMNS = [
  ...["photo", "sha256", ...BOX, "name"],
  ...["action", "old_name", "thumbnail_hash", "decided_at"],
];
const BLANK = Object.fromEntries(COLUMNS.map((column) => [column, ""]));
const MOST_UNDO_STEPS = 200;
let undoSteps = [];
let storageWorks = true;
let clockAhead = 0; // The kernel's clock against this one, in milliseconds.

function nextTime() {
  const rows = [...answers.log.slice(-1), ...pending.slice(-1)];
  const later = rows.map((row) => (Date.parse(row.decided_at) || 0) + 1);
  return new Date(Math.max(Date.now() + clockAhead, ...later)).toISOString();
}

function decide(rows, words) {
  const step = { words, place: structuredClone(place), time: submit(rows) };
  undoSteps = [...undoSteps, step].slice(-MOST_UNDO_STEPS);
  say(`${words}.`);
}

function undo() {
  const step = undoSteps.pop();
  if (!step) return say("There is nothing to undo.");
  readPending();
  // A decision that has never left this browser is simply forgotten.
  const kept = pending.filter((row) => row.decided_at !== step.time || row.left);
  if (kept.length === pending.length) submit([{ action: "undo", name: step.time }]);
  else changePending(kept);
  if (step.place.layout === place.layout) place = step.place;
  selection.clear();
  say(`Undone: ${step.words}.`);
}

function submit(rows) {
  readPending();
  const time = nextTime();
  changePending([...pending, ...rows.map((row) => ({ ...BLANK, ...row, decided_at: time }))]);
  return time;
}

function changePending(rows) {
  pending = rows;
  host.handOver();
  storePending();
  $("followed").hidden = true;
  layDecisionsOver();
  host.showProgress();
}

// The `unticked` faces show somebody else, so they must not follow the others to that name.
function nameFaces(faces, name, { unticked = [], action = "name" } = {}) {
  const rows = faces.map((face) => {
    // Confirming a face must not take back the handing over of its name.
    const owns = decisionOf[face]?.action === "owner" && nameOf[face] === name;
    return { ...rowAbout(face), name, action: owns ? "owner" : action };
  });
  if (name) rows.push(...unticked.map((face) => ({ ...rowAbout(face), name, action: "not" })));
  const those = count(faces.length, "face");
  const handed = `${name} handed to the person of ${those}`;
  decide(rows, action === "owner" ? handed : `${those} marked as ${inWords(name)}`);
}

function mergeName(oldName, name) {
  decide([{ action: "merge", old_name: oldName, name }], `${oldName} is now ${inWords(name)}`);
}

function withdraw(decisions) {
  const rows = [...new Set(decisions)].map((row) => ({
    ...Object.fromEntries(COLUMNS.map((column) => [column, row[column]])),
    action: "withdraw",
    name: row.old_name && row.name,
  }));
  if (!rows.length) return say("You have made no decision here.");
  decide(rows, `${count(rows.length, "decision")} withdrawn`);
}

// Until the gallery has them, decisions wait in the browser's storage, which other tabs share.
// Each is a list of its cells, and then of whether it has `left` as a file or a message.
const STORED = [...COLUMNS, "left"];
let unplaced = []; // Those of format 2 whose photo is absent, which only its return makes rows of.

function storePending() {
  const lists = pending.map((row) => STORED.map((column) => row[column] ?? ""));
  storageWorks = store("localStorage", host.address, [...unplaced, ...lists]);
  onbeforeunload = storageWorks || !pending.length ? null : (event) => event.preventDefault();
}

function readPending() {
  if (storageWorks) {
    const cells = (list) => Object.fromEntries(STORED.map((column, i) => [column, list[i]]));
    const lists = recall("localStorage", host.address) ?? [];
    const rows = lists.map((list) => (list.length > 3 ? cells(list) : rowsOfFormat2(...list)));
    unplaced = lists.filter((_, i) => !rows[i]);
    pending = rows.filter(Boolean).flat();
  }
  const times = new Set(answers.log.map((row) => row.decided_at));
  // A row without a time is from an earlier release, whose stored rows share the log's first time.
  const first = Date.parse(answers.log[0]?.decided_at);
  const time = first ? new Date(first + 1).toISOString() : nextTime();
  pending = pending
    .filter((row) => !(row.decided_at && times.has(row.decided_at)))
    .map((row) => ({ ...row, decided_at: row.decided_at || time }));
}

// Earlier releases kept a key with the start of the photo's hash, and no time.
function rowsOfFormat2(key, name, action = "name") {
  const face = faceByKey.get(key);
  const about = key.startsWith("merge ") ? { old_name: key.slice(6) } : face >= 0 && rowAbout(face);
  if (!about) return null;
  const row = { ...BLANK, ...about, name, action };
  const says = (one) => [one.sha256 && keyOfRow(one), one.action, one.old_name, one.name].join();
  return applied.standing.some((other) => says(other) === says(row)) ? [] : [row];
}
