// Making decisions and undoing them. A change is a pair of a key and a decision.

const WITHDRAW = { action: "withdraw", name: "" };
const MOST_UNDO_STEPS = 200;
let undoSteps = [];

function decide(changes, words) {
  const before = changes.map(([key]) => [key, standing.get(key) ?? WITHDRAW]).reverse();
  undoSteps = [...undoSteps, { before, words, place: structuredClone(place) }];
  undoSteps = undoSteps.slice(-MOST_UNDO_STEPS);
  submit(changes);
  say(`${words}.`);
}

function undo() {
  const step = undoSteps.pop();
  if (!step) return say("There is nothing to undo.");
  submit(step.before);
  if (step.place.layout === place.layout) place = step.place;
  selection.clear();
  say(`Undone: ${step.words}.`);
}

function submit(changes) {
  // Fresh objects, by which the host tells a decision from a later one about the same face.
  host.submit(changes.map(([key, { action, name }]) => [key, { action, name }]));
  $("followed").hidden = true;
  layDecisionsOver();
}

function setLast(decisions, key, decision) {
  decisions.delete(key);
  decisions.set(key, decision);
}

function nameFaces(faces, name, action = "name") {
  const changes = faces.map((face) => {
    // Confirming a face must not take back the handing over of its name.
    const earlier = standing.get(keyOf(face));
    const owns = earlier?.action === "owner" && nameOf[face] === name;
    return [keyOf(face), owns ? earlier : { action, name }];
  });
  const those = count(faces.length, "face");
  const handed = `${name} handed to the person of ${those}`;
  decide(changes, action === "owner" ? handed : `${those} marked as ${inWords(name)}`);
}

function mergeName(oldName, name) {
  // Going back to a name that was merged away undoes that merge first.
  const first = standing.has(mergeKey(name)) ? [[mergeKey(name), WITHDRAW]] : [];
  decide(
    [...first, [mergeKey(oldName), { action: "merge", name }]],
    `${oldName} is now ${inWords(name)}`,
  );
}

function withdraw(keys) {
  const changes = [...new Set(keys)]
    .filter((key) => standing.has(key))
    .map((key) => [key, WITHDRAW]);
  if (!changes.length) return say("You have made no decision here.");
  decide(changes, `${count(changes.length, "decision")} withdrawn`);
}

// Decisions wait in the browser's storage as [key, name, action], which other tabs share.
// facelib 1.0 wrote no action.
function recallDecisions(address) {
  const rows = recall("localStorage", address) ?? [];
  return new Map(rows.map(([key, name, action = "name"]) => [key, { action, name }]));
}

function storeDecisions(address, decisions) {
  const rows = [...decisions].map(([key, { action, name }]) => [key, name, action]);
  return store("localStorage", address, rows);
}
