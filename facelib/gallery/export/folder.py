"""Whether a folder's export may be replaced: it must be this gallery's, and as it was written.

The mark of format 2 names the gallery, and the folder's ledger has each file's hash. The mark of
format 1 lists the files, one a line, with no hashes.
"""

import json
import re
from pathlib import Path

from facelib import files, folders
from facelib.errors import InputError
from facelib.gallery.export.layout import CARD, COLUMNS, MANIFEST
from facelib.gallery.store import Stored
from facelib.outputs import Output

SOURCE = "export"
FORMAT = 2

_FORMAT_1_CARD_ENDS = re.compile(r"(\||`manifest.csv` has the other names\.)\s*\Z")
_FORMAT_1_HEADINGS = [
    *("Loading", "Filters", "What was reviewed", "Model"),
    *("Licences", "Limits", "Faces per name"),
]


def check_folder(out: Path) -> None:
    folders.check_ours(out, "an earlier export", folders.EXPORT_MARK)


def take_over(out: Path, stored: Stored) -> Output:
    """Stop unless all that was exported here may be replaced; then mark it as this gallery's."""
    output, path = Output(out), out / folders.EXPORT_MARK
    mark = files.read_text(path) if path.exists() else ""
    ours = json.dumps({"format": FORMAT, "gallery": stored.identity})
    if found := re.match(r'\{"format": (\d+),', mark):
        if int(found[1]) > FORMAT:
            raise InputError(f"{out} was exported by a newer version of facelib")
        output.check(output.files(), SOURCE)
        if mark != ours and output.files() and _share_known(out, stored) < 1:
            raise _another_gallery(out)
    else:
        listed = set(mark.splitlines()) - {""}
        _check_format_1(out, listed)
        # It does not name its gallery, which may have lost some photos since.
        if (out / MANIFEST).exists() and _share_known(out, stored) <= 0.5:
            raise _another_gallery(out)
        output.adopt(listed, SOURCE)
    if mark != ours:
        with files.replacing(path) as draft:
            draft.write_text(ours, encoding="utf-8")
    return output


def _share_known(out: Path, stored: Stored) -> float:
    """The share of the exported faces whose photo this gallery has."""
    if not (out / MANIFEST).exists():
        return 0
    return files.read_csv(out / MANIFEST, ["sha256"])["sha256"].isin(stored.faces["sha256"]).mean()


def _another_gallery(out: Path) -> InputError:
    return InputError(
        f"{out} holds the export of another gallery, and was left as it is. "
        "Give `out` another folder, or delete this one first"
    )


def _check_format_1(out: Path, listed: set[str]) -> None:
    """Without hashes, an edit shows only where the card or the manifest has lost its form."""
    for file in listed & {CARD, MANIFEST}:
        if not (out / file).is_file():
            continue
        text = (out / file).read_text(encoding="utf-8", errors="replace")
        if file == MANIFEST:
            whole = text.partition("\n")[0].replace('"', "") == ",".join(COLUMNS)
        else:
            headings = re.findall(r"^#{2,} (.*)", text, re.MULTILINE)
            whole = headings == _FORMAT_1_HEADINGS and bool(_FORMAT_1_CARD_ENDS.search(text))
        if not whole:
            raise InputError(
                f"{out / file} has been changed since facelib wrote it. It was left as it is. "
                "To go on, move it away or delete it, or write to another place"
            )
