// The host of the widget: each decision goes to the kernel at once, and new answers come back.
// widget.js gives this frame the `kernel`, and widget.py answers.

const { kernel } = frameElement;
const ADDRESS = `facelib review live ${kernel.folder}`;
const PATIENCE_MS = 4000;
const unstored = new Set(); // Decisions that the kernel has not confirmed.
let digests = {};
let refreshing = false;
let refreshAgain = false;
let failure = "";

const host = {
  id: `facelib review ${kernel.id}`,
  changesAre: "Faces to which facelib has given another answer since this view opened.",
  nextStep: "Your decisions go straight into the gallery, so you can go on in the next cell.",

  async open() {
    const waiting = setTimeout(() => showState(NOT_ANSWERING, true), PATIENCE_MS);
    try {
      takeData(await kernel.ask("open", {}));
    } catch (error) {
      return showState(error.message, true);
    } finally {
      clearTimeout(waiting);
    }
    const left = [...recallDecisions(ADDRESS)];
    if (left.length) host.submit(left);
    start();
    if (left.length) say(`${count(left.length, "decision")} taken up from this browser.`);
    // Another view, a cell or a command may have changed the gallery meanwhile.
    refresh();
    addEventListener("focus", refresh);
    document.documentElement.addEventListener("pointerenter", refresh);
  },

  // Until the kernel confirms them, the browser keeps the decisions for the next view.
  async submit(changes) {
    const kept = recallDecisions(ADDRESS);
    for (const [key, decision] of changes) {
      setLast(pending, key, decision);
      setLast(kept, key, decision);
      unstored.add(decision);
    }
    storeDecisions(ADDRESS, kept);
    showProgress();
    const sent = [...pending].filter(([, decision]) => unstored.has(decision) && !decision.sent);
    for (const [, decision] of sent) decision.sent = true;
    const waiting = setTimeout(() => showState(NOT_ANSWERING, true), PATIENCE_MS);
    try {
      await kernel.ask("record", { rows: sent.map((pair) => rowFor(...pair)).filter(Boolean) });
      confirmStored(sent);
      refresh();
    } catch (error) {
      for (const [, decision] of sent) decision.sent = false; // They go with the next decision.
      failure = `Not stored, but kept in this browser: ${error.message}`;
      showProgress();
    } finally {
      clearTimeout(waiting);
    }
  },

  chunk: (index) =>
    kernel.ask("chunk", { index, layout: layout.id }).catch((error) => {
      refresh(); // A run of `clean` may have changed the faces.
      throw error;
    }),

  photoAddresses: (photo) =>
    kernel.ask("photo", { sha256: layout.photos.sha256[photo] }).catch(() => []),

  save: () => say("There is nothing to save: each decision is stored in the gallery at once."),
};

const NOT_ANSWERING =
  "The kernel is busy or gone. Your decisions wait in this browser, for it or for the next review().";

function confirmStored(changes) {
  const kept = recallDecisions(ADDRESS);
  for (const [key, decision] of changes) {
    unstored.delete(decision);
    if (!unstored.has(pending.get(key))) kept.delete(key);
  }
  storeDecisions(ADDRESS, kept);
  failure = "";
}

function showProgress() {
  const decisions = [...pending.values()];
  if (failure) showState(failure, true);
  else if (decisions.some((decision) => unstored.has(decision))) showState("Storing…");
  else showState(decisions.length ? "Stored. Deciding again…" : "Everything is stored.");
}

// One request at a time, which covers every decision that was stored before it.
async function refresh() {
  refreshAgain = refreshing;
  if (refreshing) return showProgress();
  refreshing = true;
  const covered = [...pending].filter(([, decision]) => !unstored.has(decision));
  if (covered.length) showProgress();
  try {
    takeReply(await kernel.ask("state", { known: digests }), covered);
    if (!unstored.size) failure = "";
  } catch (error) {
    failure = error.message;
  }
  refreshing = false;
  showProgress();
  if (refreshAgain) refresh();
}

// A reply leaves out the parts that the page already has.
function takeData(reply) {
  digests = reply.digests;
  if (reply.layout) takeLayout(JSON.parse(reply.layout));
  takeAnswers(reply.answers ? JSON.parse(reply.answers) : answers);
}

function takeReply(reply, covered) {
  if (!reply.layout && !reply.answers && !covered.length) return;
  const before = nameOf;
  for (const [key, decision] of covered) if (pending.get(key) === decision) pending.delete(key);
  takeData(reply);
  layDecisionsOver();
  if (place.layout !== layout.id)
    say("A run of clean has changed the photos. This is the new gallery.");
  else showWhatFollowed(before, covered.length > 0);
  draw();
}

function showWhatFollowed(before, asked) {
  const moved = leastSureFirst.filter((face) => nameOf[face] !== before[face] && !isYours(face));
  for (const face of moved) {
    if (formerName.get(face) === nameOf[face]) formerName.delete(face);
    else if (!formerName.has(face)) formerName.set(face, before[face]);
  }
  if (!moved.length) return;
  const words = `${count(moved.length, "face")} ${asked ? "followed" : "changed elsewhere"}`;
  $("followed").replaceChildren(...moved.slice(0, 5).map(thumbnail), ` ${words}`);
  $("followed").hidden = false;
}
