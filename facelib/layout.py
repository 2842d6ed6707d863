"""What a data set's folders and crops are called, and how users' words stand on its card."""

import re
from pathlib import PurePosixPath

from facelib.files import folder_name
from facelib.spelling import name_key

# Hugging Face's `datasets` takes a path with one of these words, in lower case, for a split.
_SPLIT_WORD = re.compile(
    r"(?<![^-._ 0-9])(train(ing)?|test(ing)?|val(id(ation)?)?|dev|eval(uation)?)(?![^-._ 0-9])"
)


def loadable_name(name: str) -> str:
    """One part of a path that loaders neither take for a split nor pass over as hidden."""
    part = re.sub(r"^_+", "_", folder_name(name))
    return _SPLIT_WORD.sub(lambda word: word[0].capitalize(), part)


def new_folder(name: str, taken: set[str]) -> str:
    """A person's folder, apart from all earlier ones even where the disk ignores case.

    ``taken`` holds the `name_key` of each name that is in use, and gains this one's.
    """
    home = first = loadable_name(name)
    number = 1
    while name_key(home) in taken:
        number += 1
        home = f"{first}_{number}"
    taken.add(name_key(home))
    return home


def photo_stem(photo: str, sha256: str) -> str:
    """The start of a photo's own name and of its hash, without its folders."""
    stem = PurePosixPath(photo.replace("\\", "/")).stem
    return loadable_name(f"{folder_name(stem[:40])}-{sha256[:8]}")


def crop_name(photo: str, sha256: str, x: int, y: int) -> str:
    """A name that is the same in every run, for the face whose box starts at ``x, y``."""
    return f"{photo_stem(photo, sha256)}-{x}-{y}.jpg"


def markdown_text(text: str) -> str:
    """Users' words, with nothing in them that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
