// The four views that show faces in the grid. Each has sections, and a summary above them.

const MOST_NOTES = 500;

const VIEWS = {
  names: {
    sections: () =>
      [...nameList.values()].map(({ name, doubtful, sure, nobody, finding }) => ({
        name,
        finding,
        title: name || "Without a name",
        buttons: name
          ? [
              ["Merge or rename…", "merge"],
              ["Split…", "split"],
            ]
          : [],
        groups: [
          { title: "Doubtful", faces: doubtful },
          { title: "Named", faces: sure },
          { title: "Nobody listed", faces: nobody },
        ],
      })),
    summary: () => [...totals(), ...findingNotes(), ...skippedNotes()],
  },

  strangers: {
    sections: () =>
      recurringStrangers().map((faces, index) => ({
        name: "",
        title: `Stranger ${index + 1}`,
        note: `mostly under ${filedUnder[largest([...groupBy(faces, (f) => filedUnder[f]).values()])[0]] || "no name"}`,
        buttons: [["Name this person…", "merge"]],
        groups: [{ title: "Faces", faces }],
      })),
    summary: () => ["People who are not listed, but whom facelib has seen more than once."],
  },

  corrections: {
    sections: () => sectionsByName(leastSureFirst.filter(isYours), "Decided by you"),
    summary: () => [
      "Your own decisions. Withdraw one, and facelib decides again.",
      ...mergeNotes(),
      ...untickedNotes(),
      ...unmatchedNotes(),
    ],
  },

  changes: {
    sections: () => sectionsByName(changedFaces(), "Changed"),
    summary: () => [host.changesAre],
  },
};

const changedFaces = () =>
  [...formerName].filter(([face, was]) => nameOf[face] !== was).map(([face]) => face);

function recurringStrangers() {
  const strangers = leastSureFirst.filter((face) => !nameOf[face] && personOf(face) >= 0);
  const people = [...groupBy(strangers, personOf).values()].filter((faces) => faces.length > 1);
  return people.sort((a, b) => b.length - a.length);
}

function sectionsByName(faces, title) {
  const groups = groupBy(faces, (face) => nameOf[face]);
  return [...groups.keys()].sort(byName).map((name) => ({
    name,
    title: name || "Nobody listed",
    groups: [{ title, faces: groups.get(name) }],
  }));
}

function totals() {
  const counts = { kept: 0, renamed: 0, stranger: 0, undecided: 0, yours: 0, reopened: 0 };
  for (const face of leastSureFirst) counts[statusOf(face)] += 1;
  const statuses = Object.entries(counts).filter(([, n]) => n);
  const figures = Object.entries({
    faces: nameOf.length,
    photos: layout.photos.photo.length,
    names: nameList.size - nameList.has(""),
    doubtful: leastSureFirst.filter(isDoubtful).length,
  }).map(([label, n]) => element("p", {}, element("b", {}, number(n)), ` ${label}`));
  const bar = statuses.map(([className, n]) => element("i", { className, style: `flex: ${n}` }));
  const legend = statuses.map(([className, n]) =>
    element("span", { className }, `${number(n)} ${className === "yours" ? "by you" : className}`),
  );
  return [
    element("div", { id: "totals" }, ...figures),
    element("div", { id: "bar" }, ...bar),
    element("div", { id: "legend" }, ...legend),
  ];
}

// A list that folds away, and remembers that it did.
function notes(noun, items, describeItem) {
  if (!items.length) return [];
  const lines = items.slice(0, MOST_NOTES).map((item) => element("li", {}, ...describeItem(item)));
  if (items.length > MOST_NOTES) lines.push(element("li", {}, "The CSV files hold the rest."));
  const heading = element("summary", { id: `notes ${noun}` }, count(items.length, noun));
  const details = element("details", { open: place.unfolded[noun] }, heading);
  details.append(element("ul", {}, ...lines));
  details.ontoggle = () => {
    place.unfolded[noun] = details.open;
    drawGrid();
  };
  return [details];
}

const link = (label, action, argument, id) =>
  doing(action, argument, element("button", { className: "link", dir: "auto", id }, label));

const findingNotes = () =>
  notes("finding", openFindings(), ({ kind, name, other_name: other, detail }) => [
    element("span", { className: "flag" }, kindInWords(kind)),
    ...[name, other]
      .filter(Boolean)
      .map((who) => link(who, "visit", who, `${kind} ${name} ${who}`)),
    detail,
  ]);

const skippedNotes = () =>
  notes("skipped file", layout.skipped, ([photo, reason]) => [element("code", {}, photo), reason]);

const withdrawLink = (row) =>
  link("Withdraw", "withdrawOne", row, `${row.decided_at} ${row.old_name || keyOfRow(row)}`);
const orWaiting = (row) => (row.waits ? " (waiting)" : "");

const mergeNotes = () =>
  notes("merge", merges(), (row) => [
    element("span", {}, `${row.old_name} became ${inWords(row.name)}${orWaiting(row)}.`),
    withdrawLink(row),
  ]);

function untickedNotes() {
  const rows = standing.filter((row) => row.action === "not" && row.face >= 0);
  return notes("unticked face", rows, (row) => [
    element("code", {}, row.photo),
    element("span", {}, `is not ${nameIn.get(row)}${orWaiting(row)}.`),
    withdrawLink(row),
  ]);
}

// Corrections whose photo is not in the gallery today.
function unmatchedNotes() {
  const rows = standing.filter((row) => !row.old_name && row.face < 0);
  return notes("unmatched correction", rows, (row) => {
    const name = `${row.action === "not" ? "not " : ""}${inWords(nameIn.get(row))}`;
    return [
      element("code", {}, row.photo || row.sha256),
      element("span", {}, `at ${BOX.map((side) => row[side])}: ${name}.`),
      withdrawLink(row),
    ];
  });
}
