// The guided queue: one question at a time, in the order that queue.py gave them.
// `place.asked` is on screen. New answers from the kernel never swap it under the user's finger.

const SURE_FACES = 8;
const GROUP_COLUMNS = 4;
const REST_MS = 200;

const undecidedIn = (question) => question.faces.filter((face) => !isYours(face));
const namesIn = (question) =>
  [...new Set(question.names.map((name) => merged(name)))].filter(Boolean);
const ticked = () => place.asked.faces.filter((face) => !place.asked.unticked.includes(face));

function isOpen(question) {
  if (question.optional && !place.further) return false;
  if (question.merge && namesIn(question).length < 2) return false;
  // A finding is settled once the user has agreed with facelib about some of its faces.
  const agrees = (face) => isYours(face) && nameOf[face] === merged(question.proposed);
  if (question.finding && question.faces.some(agrees)) return false;
  return undecidedIn(question).length > 0;
}

const openQuestions = () => answers.questions.filter(isOpen);

// One answer can settle a finding, however many faces it is about.
function screensFor(questions) {
  const screens = (question) =>
    question.finding ? 1 : Math.ceil(undecidedIn(question).length / answers.facesPerScreen);
  return questions.reduce((sum, question) => sum + screens(question), 0);
}

function pickQuestion() {
  const { asked } = place;
  if (asked && isOpen(asked.question) && !asked.faces.some(isYours)) return;
  // Faces are skipped and not questions, since new answers may group the faces anew.
  const skipped = new Set(place.skipped.flatMap(({ faces }) => faces));
  const without = (question) => {
    if (!question.faces.some((face) => skipped.has(face))) return question;
    return { ...question, faces: question.faces.filter((face) => !skipped.has(face)) };
  };
  const waiting = openQuestions().map(without).filter(isOpen);
  putQuestion(waiting[0]);
  // The next one's faces are ready by the time that this one is answered.
  if (waiting[1]) chunkOf(waiting[1].faces[0]);
}

function putQuestion(question) {
  const faces = question && undecidedIn(question).slice(0, answers.facesPerScreen);
  place.asked = question && { question, faces, unticked: [], face: faces[0] };
}

function drawQueue() {
  pickQuestion();
  drawProgress();
  $("compare").hidden = !place.asked;
  const labels = place.asked ? drawQuestion() : drawEnd();
  for (const button of $("answers").querySelectorAll("button")) {
    const label = labels[button.dataset.do];
    button.hidden = !label;
    button.lastElementChild.textContent = button.title = label || "";
    button.classList.toggle("proposed", button.dataset.do === labels.proposed);
  }
  $("answers").querySelector("[data-do=back]").disabled = !place.skipped.length;
}

function drawProgress() {
  const open = openQuestions();
  const errorsIn = (faces) => faces.reduce((sum, face) => sum + 1 - confidenceOf(face), 0);
  const errors = Math.round(errorsIn(leastSureFirst.filter((face) => !isYours(face))));
  const queued = Math.round(errorsIn(open.flatMap(undecidedIn)));
  const left = Math.max(screensFor(open), place.asked ? 1 : 0);
  $("left").textContent = `${count(left, "question")} left.`;
  $("expected").textContent = errors
    ? `About ${count(errors, "error")} expected to remain` +
      (left ? `, ${queued ? number(queued) : "less than one"} of them in the queue.` : ".")
    : "Less than one error expected to remain.";
  Object.assign($("done"), { max: place.answered + left || 1, value: left ? place.answered : 1e9 });
  const findings = openFindings();
  $("findings").hidden = !findings.length;
  $("findings").textContent = count(findings.length, "finding");
  const general = findings.filter((finding) => !finding.name);
  $("warning").textContent = general.map((finding) => finding.detail).join(" ");
}

// Draws the question, and returns the label of each answer that it offers.
function drawQuestion() {
  const { question, faces, unticked, face } = place.asked;
  const names = namesIn(question);
  const proposed = merged(question.proposed);
  const all = undecidedIn(question).length;
  const some = all > faces.length ? `${faces.length} of ${number(all)}` : faces.length;
  const group = ["spot_check", "hard_to_read"].includes(question.kind)
    ? `Do these ${some} faces show ${inWords(proposed)}?`
    : `Who is in these ${some} faces?`;
  $("asking").textContent = faces.length > 1 ? group : "Who is this?";
  $("topic").textContent = kindInWords(question.kind);
  const sure = `, with confidence ${question.confidence.toFixed(2)}`;
  const says = question.confidence ? `facelib says ${inWords(proposed)}${sure}.` : "";
  const hint = faces.length > 1 ? "Untick a face to be asked about it next." : "";
  $("why").textContent = [says || "facelib is undecided.", question.reason, hint].join(" ");

  $("subject").classList.toggle("group", faces.length > 1);
  redraw($("asked"), faces, () => faces.map(askedTile));
  for (const node of $("asked").children) {
    node.ariaLabel = describe(node.face);
    node.ariaSelected = !unticked.includes(node.face);
    node.classList.toggle("current", node.face === face);
  }
  $("stage").setAttribute("aria-activedescendant", `asked-${face}`);
  showPhoto($("context"), face);
  $("source").textContent = layout.photos.photo[photoOf(face)];
  redraw($("candidates"), [faces, names], () => names.map(candidate));

  const [first, second] = names;
  const owned = question.owner && merged(question.owner);
  return {
    first,
    second,
    nobody: "Nobody listed",
    another: "Another name…",
    only: owned && `Only this person is ${owned}`,
    join: question.merge && `Merge ${second} into ${first}`,
    joinBack: question.merge && "Merge the other way",
    back: "Back",
    skip: "Skip",
    proposed: question.confidence && (proposed ? "first" : "nobody"),
  };
}

function askedTile(face) {
  const node = tile(face, `asked-${face}`);
  const button = element("button", { className: "whole", tabIndex: -1 }, "Photo");
  node.append(doing("photo", face, button));
  return node;
}

// Leaves the pictures alone unless what they show has changed, so that they do not flicker.
function redraw(holder, shown, build) {
  const state = JSON.stringify([place.layout, shown]);
  if (holder.shows !== state) holder.replaceChildren(...build());
  holder.shows = state;
}

// A name that the faces may have, with faces that surely have it.
function candidate(name, index) {
  const { question, face } = place.asked;
  const roles = [
    [merged(question.proposed), "proposed"],
    [merged(answerFor("runner_up", face)), "runner-up"],
    [filedUnder[face], "filed under"],
  ];
  const role = roles.find(([holder]) => holder === name)?.[1] ?? "";
  const heading = element("p", {}, element("kbd", {}, index + 1));
  heading.append(element("b", { dir: "auto" }, name), element("small", {}, role));
  const apart = new Set(question.faces);
  const sure = sureFaces(name, apart);
  const rivals = (nameList.get(name)?.doubtful ?? []).filter((face) => !apart.has(face));
  const faces = sure.length ? sure : rivals.slice(0, SURE_FACES);
  const note = faces.length ? "No face surely has it. These may:" : "No other face has it.";
  const pictures = element("div", {}, ...faces.map(thumbnail));
  const card = element("div", { className: "card" }, heading, sure.length ? "" : note, pictures);
  return doing(["first", "second"][index], undefined, card);
}

// Of the surer half, the largest faces; one of each set of near-copies.
function sureFaces(name, apart) {
  const sure = (nameList.get(name)?.sure ?? []).filter((face) => !apart.has(face));
  const surer = sure.slice(-Math.max(2 * SURE_FACES, Math.ceil(sure.length / 2)));
  surer.sort((a, b) => layout.faces.w[b] - layout.faces.w[a]);
  const sets = groupBy(surer, pictureNumber);
  return [...sets.values()].slice(0, SURE_FACES).map(([face]) => face);
}

function drawEnd() {
  const skipped = screensFor(openQuestions());
  const strangers = recurringStrangers().length;
  const unchecked = answers.questions.some(
    (question) => question.optional && undecidedIn(question).length,
  );
  $("asking").textContent = skipped ? "Only what you skipped is left" : "The queue is clear";
  $("topic").textContent = "";
  $("why").textContent = host.nextStep;
  return {
    again: skipped && `Go through the ${number(skipped)} skipped`,
    further: unchecked && !place.further && "Go on with more spot checks",
    strangers: strangers && `See ${count(strangers, "recurring stranger")}`,
    back: place.skipped.length && "Back",
  };
}

async function answerWith(name, action) {
  const verb = (those) => `Mark ${those} as ${inWords(name)}`;
  if (!ticked().length) return say("Tick at least one face.");
  const faces = await seen(ticked(), [...$("asked").children], verb);
  if (faces) answerFaces(faces, name, action);
}

function answerFaces(faces, name, action) {
  const unticked = place.asked?.faces.filter((face) => !faces.includes(face));
  answered(() => nameFaces(faces, name, { unticked, action }));
}

function answered(decideNow) {
  decideNow();
  place.answered += 1;
  if (!place.asked) return; // Another view has cleared the queue meanwhile.
  // The unticked faces come next, even if the answer has settled their finding.
  const { question, faces } = place.asked;
  const rest = { ...question, faces: faces.filter((face) => !isYours(face)), finding: false };
  // Enter must not give them the very answer that they were unticked from.
  const taken = (face) => isYours(face) && nameOf[face] === merged(question.proposed);
  if (faces.some(taken)) Object.assign(rest, { confidence: 0, reason: "You unticked it." });
  putQuestion(isOpen(rest) ? rest : undefined);
  $("stage").scrollTop = 0;
}

function moveInGroup(step) {
  const { faces, face } = place.asked;
  place.asked.face = faces[faces.indexOf(face) + step] ?? face;
}

const askedNames = () => namesIn(place.asked.question);

const QUEUE_ACTIONS = {
  agree: () =>
    place.asked?.question.confidence && answerWith(merged(place.asked.question.proposed)),
  first: () => answerWith(askedNames()[0]),
  second: () => answerWith(askedNames()[1]),
  nobody: () => answerWith(""),
  only: () => answerWith(merged(place.asked.question.owner), "owner"),
  join: () => answered(() => mergeName(...askedNames().reverse())),
  joinBack: () => answered(() => mergeName(...askedNames())),
  async another() {
    if (!ticked().length) return say("Tick at least one face.");
    const chosen = await askName(ticked());
    if (chosen) answerFaces(chosen.faces, chosen.name);
  },
  skip() {
    place.skipped.push(place.asked.question);
    place.asked = undefined;
  },
  back() {
    const question = place.skipped.pop();
    putQuestion(isOpen(question) ? question : undefined);
  },
  again: () => (place.skipped = []),
  further: () => (place.further = true),
  toggle(face = place.asked?.face) {
    const { asked } = place;
    if (!asked || asked.faces.length === 1) return;
    const copies = asked.faces.filter((other) => areCopies(other, face));
    const others = asked.unticked.filter((other) => !copies.includes(other));
    asked.unticked = asked.unticked.includes(face) ? others : [...others, ...copies];
    asked.face = face;
  },
  point: (face) => (place.asked.face = face),
  photo(face) {
    place.asked.face = face;
    ACTIONS.enlarge();
  },
  left: () => place.asked && moveInGroup(-1),
  right: () => place.asked && moveInGroup(1),
  up: () => place.asked && moveInGroup(-GROUP_COLUMNS),
  down: () => place.asked && moveInGroup(GROUP_COLUMNS),
};

const QUEUE_KEYS = {
  enter: "agree",
  1: "first",
  k: "first",
  2: "second",
  x: "nobody",
  delete: "nobody",
  r: "another",
  o: "only",
  m: "join",
  w: "joinBack",
  n: "skip",
  d: "skip",
  p: "back",
};

$("asked").onclick = (event) => {
  const face = event.target.closest(".tile")?.face;
  if (face !== undefined && !event.target.matches("button")) act("toggle", face);
};
// The photo beside a group follows the pointer where it rests, and not on its way to the photo.
let resting;
$("asked").onpointerleave = () => clearTimeout(resting);
$("asked").onpointermove = (event) => {
  const face = event.target.closest(".tile")?.face;
  clearTimeout(resting);
  if (face === undefined || face === place.asked.face) return;
  resting = setTimeout(() => place.view === "queue" && place.asked?.faces.includes(face) && act("point", face), REST_MS);
};
