// Sections of faces, as rows of known height, of which only those near the window are drawn.
// A section is {title, name, note, finding, buttons, groups}, and a group is {title, faces}.

const TILE_WIDTH = 98;
const HEIGHTS = { section: 56, group: 30, faces: 120 };
const OVERSCAN = 300;

const selection = new Set();
const drawnRows = new Map();
let rows = [];
let order = []; // The faces from top to bottom.
let rowOf = []; // For each face that is shown, the index of its row.

const sectionOf = (face) => rows[rowOf[face]].section;
const groupOf = (face) => rows[rowOf[face]].group;
const facesIn = (section) => section.groups.flatMap((group) => group.faces);
const tiles = () => [...$("grid").querySelectorAll(".tile")];

function layOut(sections) {
  const columns = Math.max(1, Math.floor($("grid").clientWidth / TILE_WIDTH));
  let top = 0;
  [rows, order, rowOf] = [[], [], new Array(nameOf.length)];
  const add = (row) => {
    row.top = top;
    rows.push(row);
    top += HEIGHTS[row.kind];
  };
  for (const section of sections) {
    section.top = top;
    add({ kind: "section", section });
    for (const group of section.groups.filter(({ faces }) => faces.length)) {
      add({ kind: "group", section, group });
      for (let start = 0; start < group.faces.length; start += columns) {
        const faces = group.faces.slice(start, start + columns);
        for (const face of faces) rowOf[face] = rows.length;
        order.push(...faces);
        add({ kind: "faces", section, group, faces });
      }
    }
  }
  $("grid").style.height = `${top + HEIGHTS.group}px`;
  drawnRows.clear();
}

// The index of the last row that starts at or above this height.
function rowAt(height) {
  let [low, high] = [0, rows.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    rows[middle].top <= height ? (low = middle) : (high = middle - 1);
  }
  return low;
}

const scrolled = () => $("scroller").scrollTop - $("grid").offsetTop;

function drawGrid() {
  const top = scrolled();
  const above = rows[rowAt(top)];
  $("place").textContent = above && top > 0 && above.kind !== "section" ? above.section.title : "";
  const last = Math.min(rowAt(top + $("scroller").clientHeight + OVERSCAN) + 1, rows.length);
  const wanted = range(rowAt(top - OVERSCAN), last);
  // Tiles move to their new rows, since fresh ones would flicker.
  const spare = new Map(tiles().map((node) => [node.shows, node]));
  const nodes = new Map(wanted.map((i) => [i, drawnRows.get(i) ?? rowNode(rows[i], spare)]));
  const keep = new Set(nodes.values());
  for (const node of [...$("grid").children]) if (!keep.has(node)) node.remove();
  drawnRows.clear();
  for (const [index, node] of nodes) {
    drawnRows.set(index, node);
    if (!node.isConnected) $("grid").append(node);
  }
  tiles().forEach(paintTile);
}

function rowNode(row, spare) {
  const style = `top: ${row.top}px; height: ${HEIGHTS[row.kind]}px`;
  const content = ROW_CONTENT[row.kind](row, spare);
  return element("div", { className: `row ${row.kind}`, role: "presentation", style }, ...content);
}

// Each has a key, and rows come and go, so Tab passes these buttons by.
const rowButton = (label, action, argument) =>
  doing(action, argument, element("button", { tabIndex: -1 }, label));

const ROW_CONTENT = {
  section: ({ section }) => [
    element("h2", { dir: "auto" }, section.title),
    element(
      "span",
      { className: "flag", title: section.finding?.detail ?? "" },
      kindInWords(section.finding?.kind ?? ""),
    ),
    element("small", {}, section.note ?? ""),
    ...(section.buttons ?? []).map(([label, action]) => rowButton(label, action, section)),
  ],
  group: ({ group }) => [
    element("h3", {}, `${group.title} · ${number(group.faces.length)}`),
    rowButton("Select all", "group", group),
  ],
  faces: ({ faces }, spare) =>
    faces.map((face) => {
      const shows = `${place.layout} ${face}`;
      if (spare.has(shows)) return spare.get(shows);
      const node = Object.assign(tile(face, `face-${face}`), { shows });
      node.append(element("span", { dir: "auto" }));
      return node;
    }),
};

function caption(face) {
  const status = statusOf(face);
  if (place.view === "changes") return `was ${formerName.get(face) || "nobody"}`;
  if (status === "yours") return `${nameOf[face] ? "✓" : "✕"} ${isWaiting(face) ? "waiting" : "by you"}`;
  if (status === "renamed") return `was ${filedUnder[face] || "unnamed"}`;
  return status === "kept" ? confidenceOf(face).toFixed(2) : status;
}

const describe = (face) => `${inWords(nameOf[face])}, in ${layout.photos.photo[photoOf(face)]}`;

function paintTile(node) {
  const { face } = node;
  node.className = `tile ${statusOf(face)}`;
  node.classList.toggle("current", face === place.face);
  node.classList.toggle("waiting", isWaiting(face));
  node.classList.toggle("doubtful", isDoubtful(face));
  node.ariaSelected = selection.has(face);
  node.ariaLabel = describe(face);
  const text = caption(face);
  if (node.title !== text) node.title = node.lastChild.textContent = text;
}

function reveal(face) {
  let index = rowOf[face];
  const bottom = rows[index].top + HEIGHTS.faces;
  while (index > 0 && rows[index - 1].kind !== "faces" && rowOf[face] - index < 2) index--;
  const top = Math.max(bottom - $("scroller").clientHeight, Math.min(scrolled(), rows[index].top));
  $("scroller").scrollTop = $("grid").offsetTop + top;
}

// The face above (-1) or below (+1), past any headings.
function verticalNeighbour(face, step) {
  let index = rowOf[face];
  const column = rows[index].faces.indexOf(face);
  do index += step;
  while (rows[index] && rows[index].kind !== "faces");
  return rows[index] ? (rows[index].faces[column] ?? rows[index].faces.at(-1)) : face;
}

$("scroller").onscroll = () => {
  if (place.view === "queue") return;
  place.scrolled = $("scroller").scrollTop;
  drawGrid();
};
