"""Download the data sets other than LFW, checking each file against its list in data/sources/."""

import hashlib
import io
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

import pandas as pd
from filelock import FileLock
from PIL import Image

from experiments import datasets
from facelib import settings
from facelib.download import fetch
from facelib.errors import Unavailable
from facelib.files import replacing
from facelib.workers import progress

LISTS = Path(__file__).resolve().parents[1] / "data"
_CONNECTIONS = 4


@dataclass(frozen=True)
class Source:
    files: str
    """The address that each listed `path` is below."""
    archive: str = ""
    """An archive of many of the files, which saves asking for them one by one."""
    archive_sha256: str | None = None
    """None for GitHub's archives, whose bytes may change while their files do not."""
    convert: Callable[[bytes], bytes] = bytes
    listed_as: str = ""
    """The set whose list of files this one shares."""


def shrink(original: bytes) -> bytes:
    """A photo of web16 as our labels' boxes know it."""
    photo, shrunk = Image.open(io.BytesIO(original)).convert("RGB"), io.BytesIO()
    photo.thumbnail((512, 512), Image.Resampling.LANCZOS)
    photo.save(shrunk, "JPEG", quality=76, optimize=True)
    return shrunk.getvalue()


def _on_github(repository: str, commit: str) -> Source:
    return Source(
        f"{_RAW}/{repository}/{commit}", f"https://github.com/{repository}/archive/{commit}.tar.gz"
    )


_RAW = "https://raw.githubusercontent.com"
SOURCES = {
    "web16": Source(
        f"{_RAW}/zohairmaken/Pakistani-Politician-Image-Classification-using-CNNs"
        "/2a7deac6f894c8defc5e4726b055eaa4a2895964",
        convert=shrink,
    ),
    "actors60": _on_github(
        "riteshpatil310197/Bollywood_Celebrity_Similarity",
        "0bddcbad6dd97a7b4228fba57242ebcf0b0c9885",
    ),
    "actors134": _on_github("Sshashank18/FindingActor", "55c1c60902603783eb312fd3473d259f2e940122"),
    "kiwix": Source(f"{_RAW}/kiwix/kiwix-js/2ae45b9eee87c98d4a71218a897a277f24ae6645"),
    "pointing04": Source(
        f"{_RAW}/Dalyah/G-Project/d24992dec79c1622aa6324c0fb8422ff5568724a",
        "http://crowley-coutaz.fr/HeadPoseDataSet/HeadPoseImageDatabase.tar.gz",
        "5629cb428f38c65ba0220f480ea53ba859f56fbfc5a34e7396a981f0485ed209",
    ),
}


def web16_originals() -> datasets.PhotoSet:
    """web16 at full size. Only a benchmark reads it, so it is downloaded on first use."""
    source = replace(SOURCES["web16"], convert=bytes, listed_as="web16")
    return datasets.folder(download("web16-originals", source) / "photos", "web16's originals")


def download(name: str, source: Source | None = None) -> Path:
    """The set's folder. It appears only when whole; a download that stopped is continued."""
    with suppress(Unavailable):
        return datasets.local_set(name)
    if settings.offline():
        raise Unavailable(f"{name} is not here and FACELIB_OFFLINE forbids downloading it")
    folder = datasets.download_folder(name)
    work = folder.with_name(f".partial-{name}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f".{name}.lock")):
        if not folder.exists():
            print(f"Downloading {name}.", flush=True)
            _fill(name, source or SOURCES[name], work)
            if (labels := LISTS / "labels" / f"{name}.csv").exists():
                shutil.copyfile(labels, work / "set" / "labels.csv")
            (work / "set").rename(folder)
            shutil.rmtree(work)
    return folder


def _fill(name: str, source: Source, work: Path) -> None:
    listed = pd.read_csv(LISTS / "sources" / f"{source.listed_as or name}.csv")
    # The files that are still missing, by checksum: a set can hold one photo under two names.
    missing: dict[str, list[Path]] = defaultdict(list)
    for file, sha256 in zip(listed["file"], listed["sha256"], strict=True):
        if not (work / "set" / file).exists():
            missing[sha256].append(work / "set" / file)
    path_of = dict(zip(listed["sha256"], listed["path"], strict=True))

    def keep(content: bytes) -> None:
        for path in missing.pop(hashlib.sha256(content).hexdigest(), []):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                draft.write_bytes(source.convert(content))

    def fetch_one(sha256: str) -> None:
        file = fetch(f"{source.files}/{quote(path_of[sha256])}", sha256, work / sha256[:16])
        keep(file.read_bytes())
        file.unlink()

    if source.archive and len(missing) > len(path_of) / 2:
        try:
            with tarfile.open(fetch(source.archive, source.archive_sha256, work / "tar")) as tar:
                for member in tar:
                    if member.isfile() and (stream := tar.extractfile(member)):
                        keep(stream.read())
        except (Unavailable, *datasets.DAMAGED_ARCHIVE) as error:
            cause = error if isinstance(error, Unavailable) else "its archive is damaged"
            print(f"{name}: {cause}. Asking for its files one by one.", flush=True)
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        # The first failure cancels the requests that have not begun.
        checksums = list(missing)
        list(progress(pool.map(fetch_one, checksums), name, len(checksums)))
