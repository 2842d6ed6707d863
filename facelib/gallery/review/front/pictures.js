// Thumbnails, whole photos, and likeness by the coarse vectors that come with the thumbnails.

const MOST_CHUNKS = 200;
const MOST_SEEDS = 100;
const chunks = new Map();

// Only the latest chunks are kept.
function chunkOf(face) {
  const index = Math.floor(face / layout.facesPerChunk);
  const key = `${layout.id} ${index}`;
  const chunk = chunks.get(key) ?? loadChunk(index, key);
  chunks.delete(key);
  chunks.set(key, chunk);
  if (chunks.size > MOST_CHUNKS) chunks.delete(chunks.keys().next().value);
  return chunk;
}

async function loadChunk(index, key) {
  try {
    const [vectors, ...thumbnails] = await host.chunk(index);
    return { vectors, thumbnails };
  } catch (error) {
    chunks.delete(key);
    if (!error.gone) showState(error.message, true);
    return { vectors: "", thumbnails: [] };
  }
}

function thumbnail(face) {
  const image = element("img", { alt: "", draggable: false });
  chunkOf(face).then(({ thumbnails }) => {
    const jpeg = thumbnails[face % layout.facesPerChunk];
    if (jpeg) image.src = `data:image/jpeg;base64,${jpeg}`;
  });
  return image;
}

// A face that can be ticked.
function tile(face, id) {
  const tick = element("i", { className: "tick" });
  return element("div", { face, id, className: "tile", role: "option" }, thumbnail(face), tick);
}

// Fills the holder with the face's photo, and draws a box on the face.
async function showPhoto(holder, face) {
  if (holder.shows === keyOf(face)) return;
  holder.shows = keyOf(face);
  const photo = photoOf(face);
  const [width, height] = [layout.photos.width[photo], layout.photos.height[photo]];
  if (!width) return holder.replaceChildren("The photo is not at hand.");
  const [x, y, w, h] = boxOf(face).map((pixels, i) => (100 * pixels) / (i % 2 ? height : width));
  const box = element("i", { style: `left: ${x}%; top: ${y}%; width: ${w}%; height: ${h}%` });
  const image = element("img", { alt: "" });
  const frame = element("span", { className: "frame", style: `--ratio: ${width / height}` });
  frame.append(image, box);
  holder.replaceChildren(frame);
  let missing = "The photo is not where it was.";
  const addresses = await host.photoAddresses(photo).catch((error) => {
    if (error.gone) missing = "The photo cannot be shown without the kernel.";
    return [];
  });
  image.onerror = () => {
    if (addresses.length) image.src = addresses.shift();
    else frame.replaceWith(missing);
  };
  image.onerror();
}

async function vectorOf(face) {
  const chunk = await chunkOf(face);
  chunk.bytes ??= Int8Array.from(atob(chunk.vectors), (letter) => letter.charCodeAt(0));
  const size = chunk.bytes.length / chunk.thumbnails.length;
  const start = (face % layout.facesPerChunk) * size;
  const vector = chunk.bytes.subarray(start, start + size);
  const length = Math.hypot(...vector) || 1;
  return Float32Array.from(vector, (value) => value / length);
}

function cosine(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

// For each seed, those among these faces that resemble it and that the cleaner takes for the same
// person. Resemblance alone would bring in blurs, which resemble one another.
async function lookAlikes(seeds, among) {
  const vectors = new Map(await Promise.all(among.map(async (f) => [f, await vectorOf(f)])));
  const alike = (seed, face) =>
    personOf(seed) >= 0 &&
    personOf(face) === personOf(seed) &&
    photoOf(face) !== photoOf(seed) &&
    cosine(vectors.get(seed), vectors.get(face)) >= answers.alike;
  return seeds.map((seed) => among.filter((face) => face === seed || alike(seed, face)));
}

// The largest set of look-alikes, apart from the person who has the name.
async function secondPerson(faces) {
  const some = (list) => list.filter((_, i) => i % Math.ceil(list.length / MOST_SEEDS) === 0);
  const named = faces.filter((face) => nameOf[face]);
  const first = largest(await lookAlikes(some(named), named));
  // The owner's hard views resemble some of the owner's faces, if not the most typical one.
  const owner = new Set((await lookAlikes(some(first), named)).flat());
  const rest = faces.filter((face) => !owner.has(face) && !(isYours(face) && !nameOf[face]));
  const second = largest(await lookAlikes(some(rest), rest));
  return second.length > 1 ? second : [];
}
