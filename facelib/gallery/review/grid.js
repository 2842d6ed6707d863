// The faces, as rows of known height, of which only those near the window are in the document.

const TILE_WIDTH = 100;
const HEIGHTS = { name: 64, group: 34, faces: 124 };
const OVERSCAN = 400;

const selection = new Set();
const shown = new Map();
let current = 0;
let rows = [];

function layOut() {
  const columns = Math.max(1, Math.floor($("grid").clientWidth / TILE_WIDTH));
  let top = 0;
  rows = [];
  const add = (row) => {
    rows.push({ ...row, top });
    top += HEIGHTS[row.kind];
  };
  for (const section of sections) {
    section.top = top;
    add({ kind: "name", start: section.start, section });
    for (const group of section.groups) {
      add({ kind: "group", start: group.start, group });
      for (let start = group.start; start < group.end; start += columns) {
        add({ kind: "faces", start, end: Math.min(start + columns, group.end) });
      }
    }
  }
  $("grid").style.height = `${top + HEIGHTS.faces}px`;
  $("grid").replaceChildren();
  shown.clear();
  drawGrid();
}

// The index of the last row whose field is at most the value.
function findRow(field, value) {
  let [low, high] = [0, rows.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    rows[middle][field] <= value ? (low = middle) : (high = middle - 1);
  }
  return low;
}

function drawGrid() {
  const top = $("scroller").scrollTop - $("grid").offsetTop;
  const above = rows[findRow("top", top)];
  $("place").textContent = top > 0 && above.kind !== "name" ? sectionOf(above.start).name : "";
  const first = findRow("top", top - OVERSCAN);
  const last = findRow("top", top + $("scroller").clientHeight + OVERSCAN);
  for (const [index, node] of shown) {
    if (index < first || index > last) {
      node.remove();
      shown.delete(index);
    }
  }
  for (const index of range(first, last + 1).filter((index) => !shown.has(index))) {
    const row = rows[index];
    const node = element("div", { className: `row ${row.kind}` }, ...ROW_CONTENT[row.kind](row));
    Object.assign(node.style, { top: `${row.top}px`, height: `${HEIGHTS[row.kind]}px` });
    shown.set(index, node);
    $("grid").append(node);
  }
}

function actionButton(label, action, face) {
  const button = element("button", { face }, label);
  button.dataset.do = action;
  return button;
}

const ROW_CONTENT = {
  name: ({ section, start }) => [
    element("h2", { dir: "auto" }, section.name || "Without a name"),
    ...findingsAbout(section.name)
      .slice(0, 1)
      .map((finding) =>
        element("span", { className: "flag", title: finding.detail }, findingTitle(finding)),
      ),
    actionButton("Merge into…", "merge", start),
    actionButton("Split…", "split", start),
  ],
  group: ({ group, start }) => [
    element("h3", {}, PARTS[group.part], element("span", {}, number(group.end - start))),
    actionButton("Select all", "group", start),
  ],
  faces: (row) =>
    facesOf(row).map((face) => {
      const tile = element("div", { face, id: `face-${face}`, role: "option" });
      tile.append(thumbnail(face), element("span", { dir: "auto" }));
      paintTile(tile);
      return tile;
    }),
};

function caption(face) {
  if (isCorrected(face)) {
    const name = nameOf(face);
    return name ? (name === sectionOf(face).name ? "✓ checked" : `→ ${name}`) : "✕ rejected";
  }
  if (statusOf(face) === "renamed") return `was ${givenName(face) || "unnamed"}`;
  return statusOf(face) === "kept" ? faces.confidence[face].toFixed(2) : statusOf(face);
}

function paintTile(tile) {
  const { face } = tile;
  tile.className = `tile ${isCorrected(face) ? "corrected" : statusOf(face)}`;
  tile.classList.toggle("current", face === current);
  tile.classList.toggle("doubtful", isDoubtful(face) && !isPending(face));
  tile.classList.toggle("rejected", isCorrected(face) && !nameOf(face));
  tile.ariaSelected = selection.has(face);
  tile.title = tile.lastChild.textContent = caption(face);
}

function reveal(face) {
  const index = findRow("start", face);
  const headings = rows
    .slice(Math.max(0, index - 2), index)
    .filter((row) => row.start === rows[index].start);
  const top = $("grid").offsetTop + (headings[0] ?? rows[index]).top;
  const bottom = $("grid").offsetTop + rows[index].top + HEIGHTS.faces;
  const view = $("scroller");
  view.scrollTop = Math.max(bottom - view.clientHeight, Math.min(view.scrollTop, top));
  drawGrid();
}

// The face above (-1) or below (+1), past any headings.
function verticalNeighbour(face, step) {
  let index = findRow("start", face);
  const column = face - rows[index].start;
  do index += step;
  while (rows[index] && rows[index].kind !== "faces");
  return rows[index] ? Math.min(rows[index].start + column, rows[index].end - 1) : face;
}
