// What the keys, the buttons and the mouse do.

function refresh() {
  $("grid").querySelectorAll(".tile").forEach(paintTile);
  $("scroller").setAttribute("aria-activedescendant", `face-${current}`);
  drawCurrent();
}

function moveTo(face, selecting = false) {
  if (face === undefined || face < 0 || face >= faceCount) return;
  if (selecting) select(range(Math.min(current, face), Math.max(current, face) + 1));
  current = face;
  reveal(face);
}

function goTo(section) {
  if (!section) return;
  selection.clear();
  $("scroller").scrollTop = $("grid").offsetTop + section.top;
  $("scroller").focus();
  moveTo(section.start);
  refresh();
}

const select = (list) => list.forEach((face) => selection.add(face));
const targets = () => (selection.size ? [...selection].sort((a, b) => a - b) : [current]);

function decide(list, nameFor, what) {
  correct(list, nameFor);
  say(`${count(list.length, "face")} ${what}.`);
  if (!selection.size && list.length === 1 && list[0] === current) moveTo(current + 1);
  selection.clear();
}

// Resolves to the name that was typed, spelt as the gallery spells it, or to undefined.
function askName(question, list) {
  $("question").textContent = question;
  $("examples").replaceChildren(...list.slice(0, 14).map(thumbnail));
  $("known").replaceChildren(...knownNames().map((value) => element("option", { value })));
  $("answer").value = $("ask").returnValue = "";
  $("ask").showModal();
  refresh();
  return new Promise((resolve) => {
    $("ask").onclose = () => {
      const typed = $("answer").value.trim();
      const name = knownNames().find((known) => sameName(known, typed)) ?? typed;
      resolve($("ask").returnValue === "yes" ? name : undefined);
    };
  });
}

async function renameFaces(list, question) {
  const name = await askName(question, list);
  if (name) decide(list, () => name, `named ${name}`);
}

const ACTIONS = {
  keep: () => decide(targets(), (face) => sectionOf(face).name, "kept"),
  reject: () => decide(targets(), () => "", "rejected"),
  restore: () => decide(targets(), () => undefined, "restored"),
  rename: () => renameFaces(targets(), `A name for ${count(targets().length, "face")}`),
  async merge() {
    const section = sectionOf(current);
    const moving = range(0, faceCount).filter(
      (face) => section.name && nameOf(face) === section.name,
    );
    if (!moving.length) return say("No face has this name.");
    const name = await askName(`Merge ${section.name} into`, moving);
    if (!name || name === section.name) return;
    // Both names' faces are held, or the newcomers could displace those that they do not resemble.
    // So are the folder's strangers, or one of them could inherit the emptied name.
    const staying = range(0, faceCount).filter((face) => nameOf(face) === name);
    const strangers = facesOf(section).filter(
      (face) => statusOf(face) === "stranger" && !nameOf(face),
    );
    correct([...moving, ...staying, ...strangers], (face) => nameOf(face) && name);
    say(`${count(moving.length, "face")} moved from ${section.name} to ${name}.`);
  },
  async split() {
    const section = sectionOf(current);
    if (![...selection].some((face) => sectionOf(face) === section)) {
      selection.clear();
      select(await secondPerson(section));
    }
    if (!selection.size) return say("No second person stands out here. Select the faces first.");
    await renameFaces(targets(), `Split ${count(selection.size, "face")} off ${section.name}, as`);
  },
  async alike() {
    // Named and unnamed faces stay apart, so that rejecting a stranger takes no named face along.
    const among = facesOf(sectionOf(current)).filter((face) => isNamed(face) === isNamed(current));
    select([current, ...(await lookAlikes([current], among))]);
    say(`${count(selection.size, "face")} selected.`);
  },
  undo() {
    const step = undoSteps.pop();
    if (!step) return;
    setPending(step.before);
    moveTo(step.face);
    say("Undone.");
  },
  save() {
    // The byte-order mark tells a spreadsheet that the text is UTF-8.
    const file = new Blob(["\ufeff", correctionsCsv()], { type: "text/csv" });
    element("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
    say("Saved. Run facelib clean again with --corrections and that file.");
  },
  toggle: () => selection.delete(current) || selection.add(current),
  group: () => select(facesOf(groupOf(current))),
  deselect: () => selection.clear(),
  left: (shift) => moveTo(current - 1, shift),
  right: (shift) => moveTo(current + 1, shift),
  up: (shift) => moveTo(verticalNeighbour(current, -1), shift),
  down: (shift) => moveTo(verticalNeighbour(current, 1), shift),
  next: () => goTo(sections[faces.section[current] + 1]),
  previous: () => goTo(sections[faces.section[current] - 1]),
  doubtful() {
    const face = range(current + 1, faceCount).find((face) => isDoubtful(face) && !isPending(face));
    face === undefined ? say("No doubtful face after this one.") : moveTo(face);
  },
  find: () => $("filter").select(),
  enlarge: () => ($("large").open ? $("large").close() : $("large").showModal()),
  help: () => $("keys").showModal(),
};

const KEYS = {
  arrowleft: "left",
  arrowright: "right",
  arrowup: "up",
  arrowdown: "down",
  n: "next",
  p: "previous",
  d: "doubtful",
  "/": "find",
  v: "enlarge",
  "?": "help",
  " ": "toggle",
  a: "group",
  l: "alike",
  escape: "deselect",
  k: "keep",
  x: "reject",
  delete: "reject",
  r: "rename",
  u: "restore",
  m: "merge",
  s: "split",
  z: "undo",
};
const CONTROL_KEYS = { s: "save", z: "undo" };

async function act(action, shift) {
  await ACTIONS[action](shift);
  refresh();
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const action = (event.ctrlKey || event.metaKey ? CONTROL_KEYS : KEYS)[key];
  const typing = event.target.matches("#filter") || $("ask").open || $("keys").open;
  const native =
    key === " " ? event.target.matches("button, summary") : key === "escape" && $("large").open;
  if (!action || typing || native || event.altKey) return;
  event.preventDefault();
  act(action, event.shiftKey);
});

addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  const tile = event.target.closest(".tile");
  if (button) {
    current = button.face ?? current;
    $("scroller").focus();
    act(button.dataset.do);
  } else if (tile) {
    const adding = event.ctrlKey || event.metaKey;
    if (adding && !selection.size && tile.face !== current) selection.add(current);
    if (!adding && !event.shiftKey) selection.clear();
    moveTo(tile.face, event.shiftKey);
    adding ? act("toggle") : refresh();
  } else {
    event.target.closest("#large, #keys")?.close();
  }
});

$("grid").ondblclick = (event) => event.target.closest(".tile") && act("enlarge");
$("scroller").onscroll = drawGrid;
$("filter").oninput = filterNames;
$("filter").onkeydown = (event) => {
  if (event.key !== "Enter" && event.key !== "Escape") return;
  const found = sections.find((section) => !section.link.hidden);
  $("filter").value = "";
  filterNames();
  event.key === "Enter" ? goTo(found) : $("scroller").focus();
};
addEventListener("storage", () => {
  loadPending();
  refresh();
});
addEventListener("resize", layOut);

loadPending();
drawSummary();
drawNames();
layOut();
refresh();
$("scroller").focus();
