// Where the user is, drawing the whole page, and passing keys and clicks to their actions.

// The place outlives a reload, and undo returns to it.
let place;
const firstPlace = () => ({
  layout: layout.id,
  view: "queue",
  face: undefined,
  scrolled: 0,
  unfolded: { finding: true, merge: true },
  asked: undefined,
  skipped: [],
  answered: 0,
  further: false,
});

let arranged = {};

function start() {
  const session = `${host.id} place`;
  const earlier = recall("sessionStorage", session);
  place = earlier?.place.layout === layout.id ? earlier.place : firstPlace();
  undoSteps = earlier?.undoSteps ?? [];
  const { scrolled } = place;
  layDecisionsOver();
  // A run since the last visit may have given the faces on screen another answer.
  const outdated = (face) => nameOf[face] !== merged(place.asked.question.proposed);
  if (place.asked?.faces.some(outdated)) place.asked = undefined;
  say("");
  draw();
  $("scroller").scrollTop = scrolled;
  // The widget must not take the keyboard from the notebook unasked.
  if (!frameElement) focusView();
  // Until it has the keyboard, a key would act on the notebook's cells, so it shows no key.
  const showKeys = (shown) => document.body.classList.toggle("keyless", !shown);
  showKeys(!frameElement || document.hasFocus());
  addEventListener("focus", () => showKeys(true));
  addEventListener("blur", () => showKeys(!frameElement));
  addEventListener("keydown", onKey);
  addEventListener("click", onClick);
  addEventListener("resize", draw);
  addEventListener("pagehide", () => store("sessionStorage", session, { place, undoSteps }));
}

// Counts and lays out again, if the names, the view or the width have changed.
function arrange() {
  if (place.layout !== layout.id) {
    place = { ...firstPlace(), view: place.view };
    selection.clear();
  }
  const now = { nameOf, view: place.view, width: innerWidth };
  if (Object.keys(now).every((key) => now[key] === arranged[key])) return;
  if (nameOf !== arranged.nameOf) countNames();
  $("queue").hidden = place.view !== "queue";
  $("browse").hidden = place.view === "queue";
  if (place.view !== arranged.view) $("scroller").scrollTop = 0;
  if (place.view !== "queue") layOutView();
  arranged = now;
  drawCounts();
}

function drawCounts() {
  const counts = {
    names: nameList.size - nameList.has(""),
    strangers: recurringStrangers().length,
    corrections: standing.length,
    changes: changedFaces().length,
  };
  for (const [view, n] of Object.entries(counts)) tabOf(view).lastChild.textContent = number(n);
  for (const tab of $("views").children) tab.ariaCurrent = tab === tabOf(place.view);
  $("pending").textContent = pending.length ? number(pending.length) : "";
}

const tabOf = (view) => $("views").querySelector(`[data-do=${view}]`);

function draw() {
  const focused = document.activeElement;
  arrange();
  place.view === "queue" ? drawQueue() : drawBrowser();
  drawNames();
  tabOf("queue").lastChild.textContent = number(screensFor(openQuestions()));
  $("undo").disabled = !undoSteps.length;
  if ($("large").open)
    currentFace() === undefined ? $("large").close() : showPhoto($("large"), currentFace());
  const lost = focused !== document.body && (focused.disabled || !focused.checkVisibility());
  if (lost && document.hasFocus()) focusView();
}

const currentFace = () => (place.view === "queue" ? place.asked?.face : place.face);
const focusView = () => $(place.view === "queue" ? "stage" : "grid").focus({ preventScroll: true });

function show(view) {
  selection.clear();
  place.view = view;
  arrange();
  if (view !== "queue" && order.length && place.face !== order[0]) reveal(place.face);
}

const ACTIONS = {
  ...Object.fromEntries(["queue", ...Object.keys(VIEWS)].map((view) => [view, () => show(view)])),
  visit(name) {
    show("names");
    goTo(sections.find((section) => section.name === name));
    leaveSearch();
  },
  findings() {
    place.unfolded.finding = true;
    show("names");
    $("scroller").scrollTop = 0;
  },
  undo() {
    undo();
    show(place.view);
  },
  withdrawOne: (row) => withdraw([row]),
  save: () => host.save(),
  find: () => $("filter").select(),
  enlarge: () => ($("large").open ? $("large").close() : $("large").showModal()),
  help: () => $("keys").showModal(),
};

const KEYS = {
  q: "queue",
  b: "names",
  t: "strangers",
  c: "corrections",
  g: "changes",
  "/": "find",
  v: "enlarge",
  z: "undo",
  "?": "help",
  " ": "toggle",
  arrowleft: "left",
  arrowright: "right",
  arrowup: "up",
  arrowdown: "down",
};
const CONTROL_KEYS = { s: "save", z: "undo" };
// A key that is held down may repeat these, and never a decision.
const REPEATABLE = ["left", "right", "up", "down", "next", "previous"];

async function act(action, argument, shift) {
  const inQueue = place.view === "queue";
  const own = (inQueue ? QUEUE_ACTIONS : BROWSE_ACTIONS)[action];
  // A key does no more than its button, which may be hidden or disabled.
  const button = $(inQueue ? "answers" : "actions").querySelector(`[data-do=${action}]`);
  if (own && (button?.hidden || button?.disabled || (!inQueue && !sections.length))) return;
  await (own ?? ACTIONS[action])(argument, shift);
  draw();
}

function onKey(event) {
  const key = event.key.toLowerCase();
  // Held down, Enter would repeat a decision. With another key, it is meant for the notebook.
  const modified = event.shiftKey || event.ctrlKey || event.metaKey || event.altKey;
  if (key === "enter" && (event.repeat || modified || $("large").open)) {
    event.preventDefault();
    if (!event.repeat) $("large").close();
    return;
  }
  const own = place.view === "queue" ? QUEUE_KEYS : BROWSE_KEYS;
  const action = event.ctrlKey || event.metaKey ? CONTROL_KEYS[key] : (own[key] ?? KEYS[key]);
  const typing = event.target.matches("input") || $("ask").open || $("keys").open;
  const native =
    key === "escape"
      ? $("large").open
      : [" ", "enter"].includes(key) && event.target.matches("button, summary");
  if (!action || typing || native || event.altKey) return;
  event.preventDefault();
  if (key.startsWith("arrow") && !$("large").open) focusView();
  if (!event.repeat || REPEATABLE.includes(action)) act(action, undefined, event.shiftKey);
}

function onClick(event) {
  const node = event.target.closest("[data-do]");
  if (!node) return event.target.closest("#large, #keys")?.close();
  // The second click of a double click would decide on a face that the user has not seen.
  if (event.detail > 1 && node.closest(".actions, .card, #summary")) return;
  // After a click with the mouse, Space and Enter belong to the faces again.
  if (event.detail) focusView();
  act(node.dataset.do, node.argument);
}

host.open();
