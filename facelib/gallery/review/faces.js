// The gallery as the page sees it. A face is its number in page order.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { faces, photos } = data;
const faceCount = faces.photo.length;
const PARTS = ["Doubtful", "Named", "Nobody listed"];
const MOST_SEEDS = 100;

const range = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);
const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const statusOf = (face) => data.statuses[faces.status[face]];
const givenName = (face) => data.names[faces.given[face]];
const isNamed = (face) => !["stranger", "undecided"].includes(statusOf(face));
const storedName = (face) => (isNamed(face) ? data.names[faces.section[face]] : "");
const boxOf = (face) => [faces.x[face], faces.y[face], faces.w[face], faces.h[face]];
const isDoubtful = (face) => faces.part[face] === 0;

// Every element is built here, so that names and paths can only ever be text.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// A section is one name's run of faces, and a group is one part of it.
const sections = [];
for (let face = 0; face < faceCount; face++) {
  const index = faces.section[face];
  sections[index] ??= { name: data.names[index], start: face, groups: [], named: 0, doubtful: 0 };
  const section = sections[index];
  if (section.groups.at(-1)?.part !== faces.part[face]) {
    section.groups.push({ part: faces.part[face], start: face });
  }
  section.end = section.groups.at(-1).end = face + 1;
  section.named += isNamed(face);
  section.doubtful += isDoubtful(face);
}
const sectionOf = (face) => sections[faces.section[face]];
const groupOf = (face) => sectionOf(face).groups.find((group) => face < group.end);
const facesOf = ({ start, end }) => range(start, end);

// Thumbnails and features arrive a chunk at a time, and only the latest chunks are kept.
const MOST_CHUNKS = 200;
const chunks = new Map();

function receiveChunk([vectors, ...thumbnails]) {
  document.currentScript.resolve({ vectors, thumbnails });
}

function chunkOf(face) {
  const index = Math.floor(face / data.facesPerChunk);
  const chunk = chunks.get(index) ?? loadChunk(`${data.folder}/${data.chunks[index]}`);
  chunks.delete(index);
  chunks.set(index, chunk);
  if (chunks.size > MOST_CHUNKS) chunks.delete(chunks.keys().next().value);
  return chunk;
}

function loadChunk(src) {
  return new Promise((resolve) => {
    const script = element("script", { src, resolve, onload: () => script.remove() });
    script.onerror = () => say(`Reload the page, and keep the folder ${data.folder} beside it.`);
    document.head.append(script);
  });
}

function thumbnail(face) {
  const image = element("img", { alt: "", draggable: false });
  chunkOf(face).then(({ thumbnails }) => {
    image.src = `data:image/jpeg;base64,${thumbnails[face % data.facesPerChunk]}`;
  });
  return image;
}

function areAlike(a, b) {
  let cosine = 0;
  for (let i = 0; i < a.length; i++) cosine += a[i] * b[i];
  return cosine >= data.alike;
}

function unit(vector) {
  const length = Math.hypot(...vector) || 1;
  return Float32Array.from(vector, (value) => value / length);
}

async function vectorOf(face) {
  const chunk = await chunkOf(face);
  chunk.bytes ??= Int8Array.from(atob(chunk.vectors), (letter) => letter.charCodeAt(0));
  const size = chunk.bytes.length / chunk.thumbnails.length;
  const start = (face % data.facesPerChunk) * size;
  return unit(chunk.bytes.subarray(start, start + size));
}

// The largest set of look-alikes that any one of the seeds has among these faces.
async function lookAlikes(seeds, among) {
  const sample = seeds.filter((_, i) => i % Math.ceil(seeds.length / MOST_SEEDS) === 0);
  const vectors = await Promise.all(among.map(vectorOf));
  return (await Promise.all(sample.map(vectorOf)))
    .map((seed) => among.filter((_, i) => areAlike(seed, vectors[i])))
    .reduce((largest, found) => (found.length > largest.length ? found : largest), []);
}

async function secondPerson(section) {
  const here = facesOf(section).filter((face) => !isPending(face));
  const claimed = here.filter((face) => statusOf(face) !== "stranger");
  const first = new Set(await lookAlikes(claimed, here));
  const rest = here.filter((face) => !first.has(face));
  return lookAlikes(rest, rest);
}
