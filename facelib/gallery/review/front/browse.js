// Browsing the grid: the current face, the selection, and what can be done with them.

const MOST_SELECTED_SHOWN = 30;
let sections = [];
let steppedOn = false; // The current face came up after a decision, and was not asked for.

const targets = () => (selection.size ? order.filter((f) => selection.has(f)) : [place.face]);
const select = (faces) => faces.forEach((face) => selection.add(face));

// Lays the view out afresh. Whatever was at the top of the window stays there.
function layOutView() {
  const anchor = rows[rowAt(scrolled())]?.section;
  const offset = anchor && scrolled() > -1 ? scrolled() - anchor.top : undefined;
  const focused = $("summary").contains(document.activeElement) && document.activeElement.id;
  $("summary").replaceChildren(...VIEWS[place.view].summary());
  if (focused) $(focused)?.focus();
  sections = VIEWS[place.view].sections();
  if (!sections.length) $("summary").append(element("p", {}, "There is no such face now."));
  layOut(sections);
  const same = offset !== undefined && sections.find(({ title }) => title === anchor.title);
  if (same) $("scroller").scrollTop = $("grid").offsetTop + same.top + offset;
  for (const face of selection) if (rowOf[face] === undefined) selection.delete(face);
  if (rowOf[place.face] === undefined) place.face = order[0];
}

function drawBrowser() {
  drawGrid();
  const { face } = place;
  for (const button of $("actions").querySelectorAll("button")) button.disabled = !order.length;
  $("photo").hidden = !order.length || selection.size > 0;
  $("about").hidden = $("photo").hidden;
  $("selection").hidden = !selection.size;
  $("target").textContent = `${count(selection.size, "face")} selected`;
  $("keep").textContent = "Keep";
  if (!order.length) return;

  $("grid").setAttribute("aria-activedescendant", `face-${face}`);
  const faces = targets();
  const names = [...new Set(faces.map((face) => sectionOf(face).name))];
  $("keep").textContent =
    names.length > 1 ? "Keep under their names" : `Keep as ${inWords(names[0])}`;
  $("withdraw").disabled = !faces.some(isYours);
  $("own").disabled = names.length > 1 || !names[0];
  const more = faces.length - MOST_SELECTED_SHOWN;
  redraw($("selected"), [...selection], () => [
    ...faces.slice(0, MOST_SELECTED_SHOWN).map(thumbnail),
    more > 0 ? `and ${number(more)} more` : "",
  ]);
  if (!selection.size) drawFace(face);
}

function drawFace(face) {
  const status = statusOf(face);
  showPhoto($("photo"), face);
  $("verdict").textContent =
    nameOf[face] || (status === "undecided" ? "Undecided" : "Nobody listed");
  $("reason").textContent =
    {
      yours: `You decided this.${isWaiting(face) ? " The gallery does not have it yet." : ""}`,
      reopened: "facelib will decide this face again.",
    }[status] ?? answerFor("reason", face);
  const facelibs = !isYours(face) && !reopened.has(face);
  const copies = answers.faces.duplicate_group[face] >= 0 ? ", with near-copies" : "";
  const facts = Object.entries({
    Confidence: facelibs && confidenceOf(face).toFixed(2),
    "Runner-up": facelibs && merged(answerFor("runner_up", face)),
    "Filed under": answerFor("given_name", face) || "no name",
    Photo: layout.photos.photo[photoOf(face)],
    Face: `${layout.faces.w[face]} × ${layout.faces.h[face]} px${copies}`,
  }).filter(([, value]) => value);
  $("facts").replaceChildren(
    ...facts.flatMap(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]),
  );
}

function moveTo(face, selecting = false) {
  if (face === undefined) return;
  if (selecting) {
    const ends = [order.indexOf(place.face), order.indexOf(face)];
    select(order.slice(Math.min(...ends), Math.max(...ends) + 1));
  }
  place.face = face;
  steppedOn = false;
  reveal(face);
}

function goTo(section) {
  if (!section) return;
  selection.clear();
  $("scroller").scrollTop = $("grid").offsetTop + section.top;
  moveTo(facesIn(section)[0]);
}

const neighbour = (step) => order[order.indexOf(place.face) + step];

function nearbySection(step) {
  const filled = sections.filter((section) => facesIn(section).length);
  return filled[filled.indexOf(sectionOf(place.face)) + step];
}

// Decided faces may leave for another name, so the next face in line becomes the current one.
function decideOn(faces, decideNow) {
  const gone = new Set(faces);
  const index = order.indexOf(place.face);
  const line = [...order.slice(index), ...order.slice(0, index).reverse()];
  decideNow();
  selection.clear();
  place.face = line.find((face) => !gone.has(face)) ?? place.face;
  arrange();
  if (order.length) reveal(place.face);
  steppedOn = true;
}

async function renameFaces(faces, title) {
  const chosen = await askName(faces, title);
  if (chosen) decideOn(chosen.faces, () => nameFaces(chosen.faces, chosen.name, chosen));
}

const BROWSE_ACTIONS = {
  async keep() {
    const faces = await seen(targets(), tiles(), (those) => `Keep ${those}`);
    if (!faces) return;
    const names = new Set(faces.map((face) => sectionOf(face).name));
    const each = faces.map((face) => ({
      ...rowAbout(face),
      action: "name",
      name: sectionOf(face).name,
    }));
    decideOn(faces, () =>
      names.size > 1
        ? decide(each, `${count(faces.length, "face")} kept`)
        : nameFaces(faces, ...names),
    );
  },
  async reject() {
    const faces = await seen(targets(), tiles(), (those) => `Mark ${those} as nobody listed`);
    if (faces) decideOn(faces, () => nameFaces(faces, ""));
  },
  rename: () => renameFaces(targets()),
  async withdraw() {
    const yours = targets().filter(isYours);
    const faces = await seen(yours, tiles(), (those) => `Withdraw the decisions on ${those}`);
    if (faces) decideOn(faces, () => withdraw(faces.map((face) => decisionOf[face])));
  },
  async own() {
    const { name } = sectionOf(targets()[0]);
    const chosen = await ask({
      title: `Is this the real ${name}?`,
      explanation: "This person gets the whole name, and whoever else has it now loses it.",
      faces: targets(),
      verb: () => `Hand ${name} to this person`,
    });
    if (!chosen) return;
    decideOn(chosen.faces, () => nameFaces(chosen.faces, name, { ...chosen, action: "owner" }));
  },
  async merge(section = sectionOf(place.face)) {
    if (place.view === "strangers")
      return renameFaces(facesIn(section), `Who is ${section.title}?`);
    const { name } = section;
    if (!name) return say("These faces have no name to merge.");
    const chosen = await ask({
      title: `Merge or rename ${name}`,
      explanation: "This also holds for photos that arrive later. It marks no face as checked.",
      faces: sureFaces(name, new Set()),
      verb: (_, other) =>
        other ? `${nameList.has(other) ? "Merge into" : "Rename to"} ${other}` : `Drop ${name}`,
      naming: true,
      merging: name,
    });
    if (!chosen) return;
    mergeName(name, chosen.name);
    arrange();
    goTo(sections.find((other) => other.name === chosen.name));
  },
  async split(section = sectionOf(place.face)) {
    const chosen = facesIn(section).filter((face) => selection.has(face));
    const faces = chosen.length ? chosen : await secondPerson(facesIn(section));
    if (!faces.length) return say("No second person stands out here. Select the faces first.");
    await renameFaces(faces, `Split a second person off ${section.title}`);
  },
  async alike() {
    // Named and unnamed faces stay apart, so that rejecting a stranger takes no named face along.
    const { face } = place;
    const among = facesIn(sectionOf(face)).filter((other) => nameOf[other] === nameOf[face]);
    const [found] = await lookAlikes([face], among);
    selection.clear();
    select(found);
    say(
      found.length > 1
        ? `${count(found.length, "look-alike")} selected.`
        : "It has no look-alike here.",
    );
  },
  toggle(face = place.face) {
    place.face = face;
    if (!selection.delete(face)) selection.add(face);
  },
  point(face) {
    selection.clear();
    moveTo(face);
  },
  stretch: (face) => moveTo(face, true),
  group(group = groupOf(place.face)) {
    selection.clear();
    select(group.faces);
    if (!selection.has(place.face)) place.face = group.faces[0];
  },
  deselect: () => selection.clear(),
  left: (_, shift) => moveTo(neighbour(-1), shift),
  right: (_, shift) => moveTo(neighbour(1), shift),
  up: (_, shift) => moveTo(verticalNeighbour(place.face, -1), shift),
  down: (_, shift) => moveTo(verticalNeighbour(place.face, 1), shift),
  next: () => goTo(nearbySection(1)),
  previous: () => goTo(nearbySection(-1)),
  doubtful() {
    const start = order.indexOf(place.face) + (steppedOn ? 0 : 1);
    const face = [...order.slice(start), ...order.slice(0, start)].find(isDoubtful);
    if (face === undefined) return say("No doubtful face is left here.");
    BROWSE_ACTIONS.point(face);
  },
};

const BROWSE_KEYS = {
  k: "keep",
  x: "reject",
  delete: "reject",
  r: "rename",
  u: "withdraw",
  o: "own",
  m: "merge",
  s: "split",
  a: "group",
  l: "alike",
  escape: "deselect",
  n: "next",
  p: "previous",
  d: "doubtful",
};

$("grid").onclick = (event) => {
  const face = event.target.closest(".tile")?.face;
  if (face === undefined) return;
  if (event.shiftKey) return act("stretch", face);
  const adding = event.ctrlKey || event.metaKey;
  if (adding && !selection.size && face !== place.face) selection.add(place.face);
  act(adding || event.target.matches(".tick") ? "toggle" : "point", face);
};
$("grid").ondblclick = (event) => event.target.matches(".tile img") && act("enlarge");
