// Everything around the grid: the summary, the list of names and the current face.

const MOST_NOTES = 500;
const findingsByName = new Map();
for (const finding of data.findings) {
  for (const name of [finding.name, finding.other_name].filter(Boolean)) {
    findingsByName.set(name, [...(findingsByName.get(name) ?? []), finding]);
  }
}
const findingsAbout = (name) => findingsByName.get(name) ?? [];
const findingTitle = (finding) => finding.kind.replace(/[_-]/g, " ");
const sectionByName = new Map(sections.map((section) => [section.name, section]));

function say(text) {
  $("message").textContent = text;
}

function nameLink(name) {
  const section = sectionByName.get(name);
  if (!section) return element("b", { dir: "auto" }, name);
  return element("button", { className: "link", dir: "auto", onclick: () => goTo(section) }, name);
}

function drawSummary() {
  const totals = [
    [faceCount, "faces"],
    [photos.photo.length, "photos"],
    [sections.filter((section) => section.name).length, "names"],
    [sections.reduce((sum, section) => sum + section.doubtful, 0), "doubtful"],
  ];
  for (const [n, label] of totals) {
    $("totals").append(element("p", {}, element("b", {}, number(n)), ` ${label}`));
  }
  for (const status of ["kept", "renamed", "stranger", "undecided", "corrected"]) {
    const code = data.statuses.indexOf(status);
    const n = faces.status.filter((other) => other === code).length;
    if (n) $("bar").append(element("i", { className: status, style: `flex: ${n}` }));
    $("legend").append(element("span", { className: status }, `${number(n)} ${status}`));
  }
  addNotes(
    count(data.findings.length, "finding") + " about names",
    data.findings,
    true,
    (finding) => [
      element("span", { className: "flag" }, findingTitle(finding)),
      ...[finding.name, finding.other_name].filter(Boolean).map(nameLink),
      finding.detail,
    ],
  );
  addNotes(count(data.unmatched.length, "unmatched correction"), data.unmatched, false, (row) => {
    const [photo, sha256, x, y, w, h, name] = data.corrections[row];
    return [element("code", {}, photo || sha256), `at ${[x, y, w, h]}: ${name || "nobody listed"}`];
  });
  addNotes(count(data.skipped.length, "skipped file"), data.skipped, false, ([photo, reason]) => [
    element("code", {}, photo),
    reason,
  ]);
}

function addNotes(title, items, open, describe) {
  if (!items.length) return;
  const lines = items.slice(0, MOST_NOTES).map((item) => element("li", {}, ...describe(item)));
  if (items.length > MOST_NOTES) lines.push(element("li", {}, "The CSV files hold the rest."));
  const list = element("ul", {}, ...lines);
  $("notes").append(
    element("details", { open, ontoggle: drawGrid }, element("summary", {}, title), list),
  );
}

function drawNames() {
  for (const section of sections) {
    const { name, named, doubtful } = section;
    section.link = element(
      "button",
      {
        tabIndex: -1,
        title: `${name}: ${named} named, ${doubtful} doubtful`,
        onclick: () => goTo(section),
      },
      element("span", { dir: "auto" }, name || "Without a name"),
      element("b", {}, findingsAbout(name).length ? "!" : ""),
      element("em", {}, doubtful ? number(doubtful) : ""),
      element("small", {}, number(named)),
    );
    $("names").append(section.link);
  }
}

function filterNames() {
  const bare = (text) => plain(text).normalize("NFD").replace(/\p{M}/gu, "");
  const wanted = bare($("filter").value);
  for (const section of sections) section.link.hidden = !bare(section.name).includes(wanted);
}

// The photo may have moved along with the gallery, or stayed where it was.
function photoAddresses(photo) {
  const preview = data.previews[photos.sha256[photo]];
  if (preview) return [`${data.folder}/${preview}`];
  const path = photos.photo[photo].split("/").map(encodeURIComponent).join("/");
  return data.roots.map((root) => new URL(path, new URL(root, location.href)).href);
}

function wholePhoto(face) {
  const photo = faces.photo[face];
  const [width, height] = [photos.width[photo], photos.height[photo]];
  const [x, y, w, h] = boxOf(face).map(
    (value, i) => `${(100 * value) / (i % 2 ? height : width)}%`,
  );
  const addresses = photoAddresses(photo);
  const image = element("img", { src: addresses.shift(), alt: photos.photo[photo] });
  const box = element("i", { style: `left: ${x}; top: ${y}; width: ${w}; height: ${h}` });
  const frame = element(
    "span",
    { className: "frame", style: `--ratio: ${width / height}` },
    image,
    box,
  );
  image.onerror = () => {
    if (addresses.length) image.src = addresses.shift();
    else frame.replaceWith("The photo has moved. Run facelib clean on its new place.");
  };
  return frame;
}

function drawCurrent() {
  if ($("photo").face !== current) {
    $("photo").face = current;
    $("photo").replaceChildren(wholePhoto(current));
  }
  if ($("large").open) $("large").replaceChildren(wholePhoto(current));
  const undecided = statusOf(current) === "undecided" && !isPending(current);
  $("verdict").textContent = nameOf(current) || (undecided ? "Undecided" : "Nobody listed");
  const facts = {
    Status: isPending(current) ? `corrected here; was ${statusOf(current)}` : statusOf(current),
    Confidence: faces.confidence[current].toFixed(2),
    "Filed under": givenName(current) || "no name",
    Photo: photos.photo[faces.photo[current]],
    Face: `${faces.w[current]} × ${faces.h[current]} px`,
  };
  if (faces.duplicate_group[current] >= 0) facts.Face += ", with near-copies";
  const entries = Object.entries(facts);
  $("facts").replaceChildren(
    ...entries.flatMap(([k, v]) => [element("dt", {}, k), element("dd", {}, v)]),
  );
  $("target").textContent = selection.size
    ? `${count(selection.size, "face")} selected`
    : "This face";
  const under = [...new Set(targets().map((face) => sectionOf(face).name || "nobody listed"))];
  $("keep").textContent = under.length > 1 ? "Keep under their names" : `Keep as ${under}`;
  $("pending").textContent = pending.size ? number(pending.size) : "";
  $("undo").disabled = !undoSteps.length;
  const { link } = sectionOf(current);
  if (!link.ariaCurrent) {
    $("names").querySelector("[aria-current]")?.removeAttribute("aria-current");
    link.ariaCurrent = "true";
    link.scrollIntoView({ block: "nearest" });
  }
}
