// The host of the widget: each decision goes to the kernel at once, and new answers come back.
// widget.js gives this frame the `kernel`, and session.py answers.

const { kernel } = frameElement;
const PATIENCE_MS = 4000;
// The times of the pending decisions that are on their way, and of those that the kernel has.
const [sending, confirmed] = [new Set(), new Set()];
let digests = {};
let refreshing = false;
let refreshAgain = false;
let failure = "";
let overdue = 0; // Requests that have gone unanswered for too long.
let gone = false;

const host = {
  id: `facelib review ${kernel.id}`,
  address: `facelib review live ${kernel.folder}`,
  changesAre: "Faces to which facelib has given another answer since this view opened.",
  nextStep: "Your decisions go straight into the gallery, so you can go on in the next cell.",

  async open() {
    try {
      const reply = await askPromptly("open", {});
      // A kernel on another machine has its own clock, by which the newest decision is judged.
      if (Math.abs(reply.now - Date.now()) > PATIENCE_MS) clockAhead = reply.now - Date.now();
      takeData(reply);
    } catch (error) {
      failure = error.message;
      return host.showProgress();
    }
    changePending(pending);
    start();
    if (pending.length) say(`${count(pending.length, "decision")} taken up from this browser.`);
    // Another view, a cell or a command may have changed the gallery meanwhile.
    refresh();
    addEventListener("focus", refresh);
    document.documentElement.addEventListener("pointerenter", refresh);
  },

  // A row that arrives twice counts once, so whatever is in doubt can be sent again.
  async handOver() {
    const rows = unconfirmed().filter((row) => !sending.has(row.decided_at));
    if (!rows.length) return;
    const times = rows.map((row) => row.decided_at);
    for (const row of rows) row.left = true;
    for (const time of times) sending.add(time);
    try {
      await askPromptly("record", { rows });
      for (const time of times) confirmed.add(time);
      failure = "";
      refresh();
    } catch (error) {
      failure = `Not stored, but kept in this browser: ${error.message}`;
    }
    for (const time of times) sending.delete(time);
    host.showProgress();
  },

  showProgress() {
    const waiting = unconfirmed().length;
    if (gone || overdue) {
      const work = waiting ? `Decisions waiting in this browser: ${number(waiting)}. ` : "";
      const advice = `${gone ? "Run" : "If it was restarted, run"} the notebook's cells up to this one again.`;
      showState(`The kernel is ${gone ? "" : "busy or "}gone. ${work}${advice}`, true);
    } else if (failure) showState(failure, true);
    else if (waiting) showState("Storing…");
    else showState(pending.length ? "Stored. Deciding again…" : "Everything is stored.");
  },

  chunk: (index) =>
    askKernel("chunk", { index, layout: layout.id }).catch((error) => {
      refresh(); // A run of `clean` may have changed the faces.
      throw error;
    }),

  photoAddresses: (photo) => askPromptly("photo", { sha256: layout.photos.sha256[photo] }),

  save: () => say("There is nothing to save: each decision is stored in the gallery at once."),
};

const unconfirmed = () => pending.filter((row) => !confirmed.has(row.decided_at));

async function askKernel(method, options) {
  try {
    const result = await kernel.ask(method, options);
    gone = false;
    return result;
  } catch (error) {
    gone = error.gone === true;
    throw error;
  }
}

// For a request that a kernel answers at once, unless it is running a cell or has died.
async function askPromptly(method, options) {
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    overdue += 1;
    host.showProgress();
  }, PATIENCE_MS);
  try {
    return await askKernel(method, options);
  } finally {
    clearTimeout(timer);
    if (late) overdue -= 1;
    if (late || gone) host.showProgress();
  }
}

// One request at a time, which covers every decision that was stored before it.
async function refresh() {
  refreshAgain = refreshing;
  if (refreshing) return;
  refreshing = true;
  try {
    const reply = await askKernel("news", { known: digests });
    takeReply(reply);
    if (!unconfirmed().length) failure = reply.trouble && `Stored, but ${reply.trouble}`;
  } catch (error) {
    failure = error.message;
  }
  refreshing = false;
  host.showProgress();
  if (refreshAgain) refresh();
}

// A reply leaves out the parts that the page already has.
function takeData(reply) {
  digests = reply.digests;
  if (reply.layout) takeLayout(JSON.parse(reply.layout));
  takeAnswers(reply.answers ? JSON.parse(reply.answers) : answers);
  readPending();
  storePending();
}

function takeReply(reply) {
  if (!reply.layout && !reply.answers) return;
  const [before, waited] = [nameOf, pending.length];
  takeData(reply);
  layDecisionsOver();
  host.handOver();
  if (place.layout !== layout.id)
    say("A run of clean has changed the photos. This is the new gallery.");
  else showWhatFollowed(before, pending.length < waited);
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
