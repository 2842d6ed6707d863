"""What results depend on: the code that a notebook imports, all data, models and libraries."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib

from experiments import datasets
from experiments.downloads import SOURCES, download
from experiments.runner.imports import imported_by
from experiments.scraps import read_notebook
from facelib.errors import InputError, Unavailable
from facelib.faces.models import SFACE, YUNET
from facelib.files import sha256_of

Checksums = dict[str, str | None]


def inputs(profile: str, *, downloads: bool = True) -> tuple[Checksums, dict[str, str]]:
    """Each input's SHA-256, or None if it cannot be had, and the reason for each of those.

    Only the full profile downloads data sets: LFW, and with `downloads` the others too.
    """

    def files_of(name: str) -> list[Path]:
        wanted = downloads and profile == "full" and name in SOURCES
        return files_in(download(name) if wanted else datasets.local_set(name))

    sources: dict[str, Callable[[], list[Path]]] = {
        **({"lfw": lambda: datasets.lfw().paths} if profile == "full" else {}),
        "orl": lambda: datasets.orl().paths,
        "models": lambda: [YUNET.locate(), SFACE.locate()],
        **{name: partial(files_of, name) for name in [*SOURCES, "wikipedia"]},
    }
    checksums: Checksums = dict.fromkeys(sources)
    lacking = {}
    for name, files in sources.items():
        try:
            checksums[name] = checksum(files())
        except (Unavailable, InputError, OSError) as error:
            lacking[name] = str(error)
            print(f"Going on without {name}: {error}", flush=True)
    return checksums, lacking


def provenance(notebook: Path, data: Checksums) -> dict[str, Any]:
    """What a notebook's record says of its origin."""
    cells = read_notebook(notebook).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    code = checksum(imported_by(sources, notebook.resolve().parent))
    fingerprint = digest([[cell.source for cell in cells], code, _versions()])
    environment = {"versions": _versions(), "hardware": hardware()}
    return {"fingerprint": fingerprint, "code": code, "data": data, "environment": environment}


def is_current(record: dict[str, Any] | None, wanted: dict[str, Any]) -> bool:
    """Whether running again would repeat the record."""
    if record is None or record["fingerprint"] != wanted["fingerprint"]:
        return False
    if record["not_run"]:  # With no input missing, the cause was another, such as a killed worker.
        return record["data"] == wanted["data"] and None in wanted["data"].values()
    return all(had in (None, wanted["data"].get(name)) for name, had in record["data"].items())


def checksum(files: list[Path]) -> str:
    """Of the files' contents and of their names, wherever the folder that holds them lies."""
    root = os.path.commonpath([path.parent for path in files]) if files else ""
    return digest(sorted((str(path.relative_to(root)), sha256_of(path)) for path in files))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def files_in(place: Path) -> list[Path]:
    """The file itself, or those below the folder."""
    paths = place.rglob("[!.]*") if place.is_dir() else [place]
    return sorted(path for path in paths if path.is_file() and "__pycache__" not in path.parts)


@cache
def _versions() -> dict[str, str]:
    """Of Python and of the libraries that notebooks may use."""
    versions = {"python": platform.python_version(), "facelib": metadata.version("facelib-ulr")}
    for requirement in metadata.requires("facelib-ulr") or []:
        if not re.search(r"extra == .(bench|dask|dev)", requirement):
            name = re.split(r"[^\w.-]", requirement)[0]
            with suppress(metadata.PackageNotFoundError):
                versions[name] = metadata.version(name)
    return versions


def hardware() -> dict[str, Any]:
    processor = platform.processor()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": processor,
        "cores": joblib.cpu_count(),
        "memory_gib": round(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30),
    }
