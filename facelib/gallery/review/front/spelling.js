// `name_key` of spelling.py. A test compares the two on every character.

const INVISIBLE = /[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]/g;
const SPACES = /[\p{White_Space}\x00-\x1f\x7f]+/gu;

const tidy = (name) => name.replace(SPACES, " ").trim().normalize("NFC");

// JavaScript has no casefold. Going through upper case joins ß with ss, but ı must stay.
const fold = (letter) => letter.toLowerCase().toUpperCase().toLowerCase();

const nameKeys = new Map();
const nameKey = (name) => nameKeys.get(name) ?? nameKeys.set(name, newKey(name)).get(name);

function newKey(name) {
  const text = name
    .replace(INVISIBLE, "")
    .replaceAll("_", " ")
    .replace(/[‘’ʼ´`]/g, "'")
    .replace(/[‐‑–]/g, "-")
    .normalize("NFKC");
  return tidy(text.replace(/[^ı]/gu, fold)) || tidy(name);
}

// Searching is looser: accents do not count, and the words may come in any order.
const searchKey = (name) => nameKey(name).normalize("NFD").replace(/\p{M}/gu, "");
const searchWords = (text) => searchKey(text).split(" ").filter(Boolean);
