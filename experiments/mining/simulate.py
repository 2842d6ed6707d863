"""A simulated Wikipedia: real photos of known people, on made-up pages among other articles."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from experiments.datasets import PhotoSet
from experiments.mining.dumps import Article, Photo, write_dump

ARTICLE_BYTES = 36_000
"""The mean of the real dump's articles."""
_MOST_PHOTOS = 6
_OF_SOMEBODY_ELSE = 0.2  # The share of the photos below the infobox.
_TOPIC_ROWS = (("Country", "Somewhere"), ("Founded", "1960"), ("Genre", "Born to run"))
_TOPIC_CATEGORIES = ("1960 establishments", "Articles with short description")


@dataclass(frozen=True)
class Simulated:
    path: Path
    articles: int
    photos: dict[str, tuple[Path, str]]
    """By file name in the dump: the photo, and the title of the person whom it shows."""


def simulated_dump(
    path: Path,
    photos: PhotoSet,
    biographies: int,
    *,
    others: int = 10,
    article_bytes: int = ARTICLE_BYTES,
    seed: int = 0,
) -> Simulated:
    """A dump in today's layout, with ``others`` articles on other topics per biography.

    A page has the photos that the set has of its person, up to a number that is mostly small.
    Articles are stored in a random order, so that going by path reads a cluster for each.
    """
    rng = np.random.default_rng(seed)
    people = rng.permutation(np.unique(photos.names))
    titles = {person: _title(person) for person in people}
    strangers = iter(rng.permutation(np.flatnonzero(~np.isin(photos.names, people[:biographies]))))
    texts = _texts(article_bytes, rng)
    used: dict[str, tuple[Path, str]] = {}

    def photo(row: int, infobox: bool) -> Photo:
        file, title = f"Photo_{len(used):05}.jpg", titles[photos.names[row]]
        used[file] = photos.paths[row], title
        return Photo(file, jpeg_of(photos.paths[row]), f"{title} in 2003", infobox)

    def article(number: int) -> Article:
        if number >= biographies:
            return Article(f"topic {number}", (), _TOPIC_ROWS, _TOPIC_CATEGORIES, next(texts))
        own = np.flatnonzero(photos.names == people[number])
        first, *rest = own[: min(rng.geometric(0.25), _MOST_PHOTOS)]
        rest = [next(strangers, row) if rng.random() < _OF_SOMEBODY_ELSE else row for row in rest]
        shown = [photo(first, True), *(photo(row, False) for row in rest)]
        return Article(titles[people[number]], shown, text=next(texts))

    count = biographies * (1 + others)
    write_dump(path, map(article, rng.permutation(count)))
    return Simulated(path, count, used)


def jpeg_of(path: Path) -> bytes:
    if path.suffix == ".jpg":
        return path.read_bytes()
    stream = io.BytesIO()
    Image.open(path).save(stream, "JPEG", quality=92)
    return stream.getvalue()


def _title(person: str) -> str:
    """LFW's people have names, and ORL's have numbers, which get a made-up name."""
    if not person[1:].isdigit():
        return person.replace("_", " ")
    first = ("Alder", "Birch", "Cedar", "Hazel", "Larch", "Maple", "Rowan")
    last = ("Brook", "Dale", "Field", "Glen", "Heath", "Marsh")
    return f"{first[int(person[1:]) % 7]} {last[int(person[1:]) % 6]}"


def _texts(mean_bytes: int, rng: np.random.Generator) -> Iterator[str]:
    """Paragraphs, references and a navigation box, with a tag about every 70 bytes."""
    letters = np.array(list("eeettaaooiinnsshrdlcumwfgypb"))
    words = ["".join(rng.choice(letters, rng.integers(2, 9))) for _ in range(2000)]

    def say(count: int) -> str:
        return " ".join(words[i] for i in rng.integers(len(words), size=count))

    def link() -> str:
        name = say(2).title()
        return f'<a href="{name.replace(" ", "_")}" title="{name}">{name}</a>'

    note = '<sup class="reference"><a href="#cite_note-1"><span>[1]</span></a></sup>'
    paragraphs = [
        "<p>" + "".join(f"{say(12)} {link()} {say(6)}." for _ in range(5)) + f"{note}</p>"
        for _ in range(300)
    ]
    items = [f"<li><cite>{say(8)} <i>{say(3)}</i></cite> {link()}</li>" for _ in range(300)]
    while True:
        # Lengths have a long tail, as real ones do. A paragraph with its items has 1.6 kB.
        count = round(mean_bytes / 1600 * rng.lognormal(-0.32, 0.8))
        text = "".join(paragraphs[i] for i in rng.integers(300, size=count))
        notes, box = ("".join(items[i] for i in rng.integers(300, size=2 * count)) for _ in "ab")
        yield f'{text}<ol class="references">{notes}</ol><div class="navbox"><ul>{box}</ul></div>'
