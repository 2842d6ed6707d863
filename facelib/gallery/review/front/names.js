// The list of names beside every view, with its counts and its search box.

// For each name: its faces in three groups, its `node` in the list, and its `key` for searching.
let nameList = new Map();
const collator = new Intl.Collator("en", { numeric: true });
const byName = (a, b) => !a - !b || collator.compare(a, b);

function countNames() {
  const under = groupBy(leastSureFirst, standsUnder);
  const findings = openFindings();
  // A listed name may have no face at all.
  for (const name of [...new Set(filedUnder), ...findings.map((finding) => finding.name)]) {
    if (name && !under.has(name)) under.set(name, []);
  }
  if (under.size !== nameList.size || [...under.keys()].some((name) => !nameList.has(name))) {
    listNames([...under.keys()].sort(byName));
  }
  for (const entry of nameList.values()) {
    Object.assign(entry, { doubtful: [], sure: [], nobody: [], named: 0, finding: undefined });
    for (const face of under.get(entry.name)) {
      (isDoubtful(face) ? entry.doubtful : nameOf[face] ? entry.sure : entry.nobody).push(face);
      if (nameOf[face]) entry.named += 1;
    }
  }
  for (const finding of findings.filter(({ name }) => name).reverse()) {
    nameList.get(finding.name).finding = finding;
  }
}

function listNames(names) {
  const entry = (name) => {
    const label = element("span", { dir: "auto" }, name || "Without a name");
    const parts = [label, element("b"), element("em"), element("small")];
    const node = element("div", { className: "option", role: "option" }, ...parts);
    return { name, key: searchKey(name), node: doing("visit", name, node) };
  };
  nameList = new Map(names.map((name) => [name, nameList.get(name) ?? entry(name)]));
  $("names").replaceChildren();
  for (const { node } of nameList.values()) $("names").append(node);
  filterNames();
}

function drawNames() {
  const here = place.view === "names" ? standsUnder(place.face) : undefined;
  for (const { name, node, named, doubtful, finding } of nameList.values()) {
    const title = `${name}: ${named} named, ${doubtful.length} doubtful${finding ? ", a finding" : ""}`;
    if (node.title !== title) {
      node.title = title;
      node.children[1].textContent = finding ? "!" : "";
      node.children[2].textContent = doubtful.length ? `${number(doubtful.length)}?` : "";
      node.children[3].textContent = number(named);
    }
    if ((node.ariaCurrent === "true") !== (name === here)) {
      node.ariaCurrent = name === here;
      if (name === here) $("names").scrollTop = nearestScroll($("names"), node);
    }
  }
}

// scrollIntoView would also scroll the notebook around the widget.
function nearestScroll(list, node) {
  const top = node.offsetTop - list.offsetTop;
  return Math.max(top + node.offsetHeight - list.clientHeight, Math.min(list.scrollTop, top));
}

const foundNames = () => [...$("names").children].filter((node) => !node.hidden);

function filterNames() {
  const words = searchWords($("filter").value);
  for (const { key, node } of nameList.values()) {
    node.hidden = !words.every((word) => key.includes(word));
  }
  if (document.activeElement !== $("filter")) return;
  const found = foundNames();
  const exact = found.find((node) => nameKey(node.argument) === nameKey($("filter").value));
  highlight($("filter"), $("names").children, exact ?? found[0]);
}

function leaveSearch() {
  $("filter").value = "";
  filterNames();
  focusView();
}

$("filter").oninput = $("filter").onfocus = filterNames;
$("filter").onkeydown = (event) => {
  moveHighlight(event, foundNames());
  if (event.key === "Escape") leaveSearch();
  if (event.key === "Enter" && !event.isComposing) {
    const chosen = foundNames().find((node) => node.ariaSelected === "true");
    chosen ? act("visit", chosen.argument) : say("No name fits.");
  }
};
