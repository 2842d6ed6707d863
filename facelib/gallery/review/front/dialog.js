// The dialog that shows the faces which an action will touch, and asks for a name if it needs one.

const MOST_SUGGESTIONS = 30;

// Resolves to {faces, unticked, name}, or to nothing if cancelled.
// `verb` labels the button. `merging` is the name that is being merged, whose faces only illustrate.
function ask({ title, explanation = "", faces, verb, naming = false, merging = "" }) {
  const boxes = faces.map((face) =>
    element("input", { type: "checkbox", checked: true, face, ariaLabel: describe(face) }),
  );
  const labels = boxes.map((box) => element("label", {}, merging ? "" : box, thumbnail(box.face)));
  // Copies of a picture share every answer, so they share their tick.
  for (const box of boxes) {
    box.oninput = () => {
      for (const other of boxes) if (areCopies(other.face, box.face)) other.checked = box.checked;
    };
  }
  const options = () => [...$("suggestions").children];
  const chosen = () => ({
    faces: boxes.filter((box) => box.checked).map((box) => box.face),
    unticked: boxes.filter((box) => !box.checked).map((box) => box.face),
    name: options().find((option) => option.ariaSelected === "true")?.value,
  });
  const label = () => {
    const { faces, name } = chosen();
    $("apply").textContent = verb(count(faces.length, "face"), name ?? "…");
    $("apply").disabled = (naming && name === undefined) || (!merging && !faces.length);
  };

  $("question").textContent = title;
  $("explanation").textContent = explanation;
  $("examples").replaceChildren();
  for (const node of labels) $("examples").append(node);
  $("answer").hidden = $("suggestions").hidden = !naming;
  $("answer").value = $("ask").returnValue = "";
  $("answer").oninput = () => suggest($("answer").value, merging);
  $("answer").onkeydown = (event) => moveHighlight(event, options());
  $("suggestions").onclick = (event) => {
    highlight($("answer"), options(), event.target.closest(".option"));
    $("answer").focus();
  };
  $("ask").oninput = $("ask").onclick = $("ask").onkeydown = () => label();
  $("cancel").onclick = () => $("ask").close();
  suggest("", merging);
  label();
  $("ask").showModal();
  $(naming ? "answer" : "apply").focus();
  const shown = layout;
  return new Promise((resolve) => {
    $("ask").onsubmit = () => {
      $("ask").close();
      resolve(layout === shown ? chosen() : undefined);
    };
    $("ask").onclose = () => $("ask").open || resolve();
  });
}

// Lists the names that fit what was typed, and last the typed name as a new one.
function suggest(text, merging) {
  const typed = tidy(text);
  const words = searchWords(typed);
  const known = [...nameList.values()].filter(({ name }) => name && name !== merging);
  const fitting = known.filter(({ key }) => words.every((word) => key.includes(word)));
  const near = known.filter(({ key }) => words.some((w) => w.length > 2 && key.includes(w)));
  const same = (name) => nameKey(name) === nameKey(typed);
  const exact = fitting.filter(({ name }) => same(name));
  const rows = [...new Set([...exact, ...fitting, ...near])]
    .slice(0, MOST_SUGGESTIONS)
    .map(({ name, named }) => option(name, count(named, "face")));
  let best = words.length && fitting.length ? rows[0] : undefined;

  if (words.length && !exact.length && typed !== merging) {
    // A name that was merged away is free again, and keeps its spelling.
    const former = merges().findLast((row) => same(row.old_name))?.old_name;
    const spelt = former && !same(merging) ? former : typed;
    const fresh = option(spelt, former ? "an earlier name, which nobody has now" : "a new name");
    rows.splice(best ? Math.min(3, fitting.length) : 0, 0, fresh);
    best ??= fresh;
  }
  if (merging && !words.length) rows.unshift(option("", "drop this name"));
  $("suggestions").replaceChildren(...rows);
  highlight($("answer"), rows, best);
}

function option(name, note) {
  const parts = [
    element("span", { dir: "auto" }, name || "Nobody listed"),
    element("small", {}, note),
  ];
  return element("div", { className: "option", role: "option", value: name }, ...parts);
}

function askName(faces, title = "Who is this?") {
  const explanation = faces.length > 1 ? "Untick any face that shows somebody else." : "";
  const verb = (those, name) => `Name ${those} ${name}`;
  return ask({ title, explanation, faces, verb, naming: true });
}

// The faces that an action may touch. Unless all are in view, the user is shown them first.
async function seen(faces, tiles, verb) {
  const inView = new Set(tiles.filter(isInView).map((node) => node.face));
  if (faces.length === 1 || faces.every((face) => inView.has(face))) return faces;
  const explanation = "Some of them were out of view. Untick any that you did not mean.";
  return (await ask({ title: "Are these the faces?", explanation, faces, verb }))?.faces;
}

function isInView(node) {
  const { top, bottom } = node.closest("#scroller, #stage").getBoundingClientRect();
  const box = node.firstChild.getBoundingClientRect();
  const middle = (box.top + box.bottom) / 2;
  return top < middle && middle < bottom && !$("large").open;
}
