// Elements, words and the browser's storage.

const $ = (id) => document.getElementById(id);
const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);
const number = new Intl.NumberFormat("en").format;
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const largest = (lists) => lists.reduce((a, b) => (b.length > a.length ? b : a), []);

function groupBy(items, keyFor) {
  const groups = new Map();
  for (const item of items) {
    const key = keyFor(item);
    const group = groups.get(key);
    group ? group.push(item) : groups.set(key, [item]);
  }
  return groups;
}

// Every element is built here, so that names and paths can only ever be text.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A click on the node runs the action, which is given the argument.
function doing(action, argument, node) {
  node.dataset.do = action;
  return Object.assign(node, { argument });
}

function say(text) {
  $("message").textContent = $("message").title = text;
}

function showState(text, trouble = false) {
  $("state").textContent = text;
  $("state").classList.toggle("trouble", trouble);
}

// Storage may be full or switched off, so `store` says whether it worked.
function store(storage, key, value) {
  try {
    window[storage].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

// Marks one option of a list that is driven from a text box.
function highlight(input, options, chosen) {
  for (const option of options) option.ariaSelected = option === chosen;
  input.ariaActiveDescendantElement = chosen ?? null;
  chosen?.scrollIntoView({ block: "nearest" });
}

function moveHighlight(event, options) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const index = options.findIndex((option) => option.ariaSelected === "true");
  highlight(event.target, options, options[index + step] ?? options[index]);
}
