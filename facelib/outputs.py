"""Replace only your own: the one place that decides whether facelib may overwrite or delete a file.

A hidden ledger in the folder records the hash of each file that facelib wrote, and its source. A
file is ours while it still has that hash. A change is entered before it is made and again after,
so a run that is killed in between leaves every file accounted for.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeAlias

from facelib.errors import InputError
from facelib.files import on_disk, replacing, sha256_of
from facelib.swap import link_rest, swap

LEDGER = ".facelib-written"
Content: TypeAlias = bytes | Callable[[Path], object]
"""A file's bytes, or a function that writes the file at the path that it is given."""

_ABSENT = ""
_FOREIGN = "not a plain file"


class _Entry(NamedTuple):
    source: str
    """A hash, because the ledger travels with the folder and a source may be a private path."""
    hashes: list[str]
    """What the file may hold: one hash, or the old and the new during a change."""


class Output:
    """A folder that facelib writes into. Make it while holding the folder's lock.

    A ``file`` is a path inside the folder, with forward slashes. A ``source`` is any text that
    says what a file was made from, such as a page's address.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._entries: dict[str, _Entry] = {}
        self._lines = 0
        ledger = folder / LEDGER
        for line in ledger.read_bytes().splitlines() if ledger.exists() else []:
            with suppress(ValueError, TypeError):  # A full disk cuts a line short.
                file, source, hashes = json.loads(line)
                self._remember({file: _Entry(source, hashes)})

    def path(self, file: str) -> Path:
        return self.folder / on_disk(file)

    def files(self, source: str | None = None) -> set[str]:
        """The files that facelib wrote here, from that source or from any."""
        wanted = None if source is None else _digest(source)
        return {file for file, entry in self._entries.items() if wanted in (None, entry.source)}

    def adopt(self, files: Iterable[str], source: str = "") -> None:
        """Count files of a release that recorded no hashes as ours, unless the ledger has them."""
        found = {file: self._hash(file) for file in files if file not in self._entries}
        self._enter(
            {
                file: _Entry(_digest(source), [digest])
                for file, digest in found.items()
                if digest not in (_ABSENT, _FOREIGN)
            }
        )

    def was_deleted(self, file: str) -> bool:
        """Whether facelib wrote this file and somebody else removed it."""
        entry = self._entries.get(file)
        if entry is None or _ABSENT in entry.hashes:
            return False
        return not os.path.lexists(self.path(file))

    def objection(self, file: str, source: str = "") -> str:
        """Why this file may not be overwritten or deleted, or "" if it may."""
        digest, entry = self._hash(file), self._entries.get(file)
        if digest == _ABSENT:
            return ""
        if entry is None:
            return "was not written by facelib"
        if digest not in entry.hashes:
            return "has been changed since facelib wrote it"
        return "" if entry.source == _digest(source) else "was made from another source"

    def check(self, files: Iterable[str], source: str = "") -> None:
        """Stop unless all these files may be overwritten or deleted."""
        objections = {file: why for file in sorted(files) if (why := self.objection(file, source))}
        if objections:
            first, *others = objections
            also = (
                f" (the same goes for {len(others):,} more, such as {others[0]})" if others else ""
            )
            raise InputError(
                f"{self.path(first)} {objections[first]}{also}. It was left as it is. To go on, "
                "move it away or delete it, or write to another place"
            )

    def write(
        self,
        contents: Mapping[str, Content],
        source: str = "",
        *,
        remove: Iterable[str] = (),
        private: Iterable[str] = (),
    ) -> None:
        """Write some files and remove others, at a cost in proportion to these files alone.

        Nothing changes until all are checked and drafted, so a full disk leaves the old ones.
        They then take their places in the order given. ``private`` files are their owner's alone.
        """
        remove, private = set(remove) - set(contents), set(private)
        self.check({*contents, *remove}, source)
        hashes = dict.fromkeys(remove, _ABSENT)
        with ExitStack() as drafts:
            for file, content in reversed(list(contents.items())):
                self.path(file).parent.mkdir(parents=True, exist_ok=True)
                draft = drafts.enter_context(replacing(self.path(file), private=file in private))
                if isinstance(content, bytes):
                    draft.write_bytes(content)
                else:
                    content(draft)
                hashes[file] = sha256_of(draft)
            self._announce(hashes, source)
        self._remove(remove)
        self._enter({file: _Entry(_digest(source), [new]) for file, new in hashes.items()})

    @contextmanager
    def replacing_all(self, source: str = "") -> Iterator["Output"]:
        """Yield an empty output. Files put at its `path` replace all of ours if the block succeeds.

        The folders are swapped in one step, so even a kill leaves the old output or the new one.
        The user's own files are in both. Where folders cannot be swapped, as at a mount point,
        all old files go before the first new one comes, so the two never mix.
        """
        self.check(self.files(), source)
        home = self.folder.resolve()
        beside = not os.path.ismount(home) and os.access(home.parent, os.W_OK)
        scratch = (home.parent if beside else home) / f".facelib-draft-{_digest(home.name)}"
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            scratch.mkdir(mode=0o700)
            draft = Output(scratch / "new")
            draft.folder.mkdir()
            yield draft
            draft.adopt(set(draft._on_disk()) - {LEDGER}, source)
            old = self.files()
            self.check(old | self._unless_respelt(draft.files(), old), source)
            ours = {self.path(file).relative_to(self.folder) for file in (*old, LEDGER)}
            if not (beside and link_rest(home, draft.folder, ours) and swap(home, draft.folder)):
                self._move_in(draft, source)
            self._entries, self._lines = draft._entries, draft._lines
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _unless_respelt(self, new: set[str], old: set[str]) -> set[str]:
        """Where the disk ignores case, an old file also answers to a new spelling of its name."""
        places = {_place(self.path(file)) for file in old} - {None}
        return {file for file in new if _place(self.path(file)) not in places}

    def _move_in(self, draft: "Output", source: str) -> None:
        old = self.files()
        new = {file: entry.hashes[0] for file, entry in draft._entries.items()}
        self._announce(dict.fromkeys(old, _ABSENT) | new, source)
        # Files at the top describe the rest, so they go first and come last.
        self._remove(sorted(old, key=lambda file: file.count("/")))
        for file in sorted(new, key=lambda file: -file.count("/")):
            self.path(file).parent.mkdir(parents=True, exist_ok=True)
            draft.path(file).replace(self.path(file))
        (draft.folder / LEDGER).replace(self.folder / LEDGER)

    def _on_disk(self) -> list[str]:
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        return [os.fsencode(path.as_posix()).decode(errors="surrogateescape") for path in paths]

    def _hash(self, file: str) -> str:
        parts, path = PurePosixPath(file), self.path(file)
        if parts.is_absolute() or ".." in parts.parts:
            return _FOREIGN
        if not os.path.lexists(path):
            return _ABSENT
        return sha256_of(path) if path.is_file() and not path.is_symlink() else _FOREIGN

    def _remove(self, files: Iterable[str]) -> None:
        for file in files:
            self.path(file).unlink(missing_ok=True)
            with suppress(OSError):  # A folder goes with its last file.
                for home in PurePosixPath(file).parents[:-1]:
                    self.path(str(home)).rmdir()

    def _announce(self, hashes: Mapping[str, str], source: str) -> None:
        self._enter(
            {
                file: _Entry(_digest(source), [_ABSENT, self._hash(file), new])
                for file, new in hashes.items()
            }
        )

    def _remember(self, entries: Mapping[str, _Entry]) -> None:
        self._lines += len(entries)
        for file, entry in entries.items():
            self._entries[file] = entry
            if set(entry.hashes) == {_ABSENT}:
                del self._entries[file]

    def _enter(self, entries: Mapping[str, _Entry]) -> None:
        if not entries:
            return
        if self._lines > 3 * len(self._entries) + 100:
            with replacing(self.folder / LEDGER) as draft:
                draft.write_bytes(_as_lines(self._entries))
            self._lines = len(self._entries)
        with (self.folder / LEDGER).open("ab") as stream:
            stream.write(_as_lines(entries))
            stream.flush()
            os.fsync(stream.fileno())
        self._remember(entries)


def check_file(path: Path, source: str = "", *, earlier: Callable[[bytes], bool]) -> Output:
    """Stop unless one file, in a folder of the user's, may be written. Call it before long work.

    ``earlier`` tells from a file's bytes whether a release that recorded no hashes wrote it.
    """
    output = Output(path.parent)
    if path.name not in output.files() and path.is_file() and earlier(path.read_bytes()):
        output.adopt([path.name], source)
    output.check([path.name], source)
    return output


def write_file(
    path: Path, content: Content, source: str = "", *, earlier: Callable[[bytes], bool]
) -> None:
    """Write one file, such as a report, if `check_file` allows it."""
    check_file(path, source, earlier=earlier).write({path.name: content}, source)


def _place(path: Path) -> tuple[int, int] | None:
    """What two spellings of one file have in common."""
    try:
        return path.lstat().st_dev, path.lstat().st_ino
    except OSError:
        return None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


def _as_lines(entries: Mapping[str, _Entry]) -> bytes:
    """Each line starts with its line break, so one that was cut short spoils no other."""
    return "".join(f"\n{json.dumps([file, *entry])}" for file, entry in entries.items()).encode()
