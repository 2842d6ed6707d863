"""One name typed in two ways is one person."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_LOOK_ALIKES = str.maketrans("_‘’ʼ´`‐‑–", " '''''---")


def name_key(name: str) -> str:
    """What remains of a name without case, Unicode form, spacing and style of punctuation.

    Accents remain: Rene and René may be two people, and their faces will tell.
    """
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", name).translate(_LOOK_ALIKES))
    return _tidy(text.casefold()) or _tidy(name)


def usual_spellings(names: Iterable[str], listed: Iterable[str] = ()) -> dict[str, str]:
    """Map each of ``names`` to its spelling in ``listed``, or else to its commonest spelling."""
    counts = Counter(names)
    usual = {name_key(name): name for name in listed}
    for name in sorted(counts, key=lambda name: (-counts[name], name)):
        usual.setdefault(name_key(name), _tidy(name))
    return {name: usual[name_key(name)] for name in counts}


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_CONTROL.sub(" ", name).split()))
