"""What results depend on: code, data, models and library versions; and the hardware.

A notebook depends on the code that it imports, and on all data sets, models and libraries.
"""

import hashlib
import json
import os
import platform
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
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


@dataclass(frozen=True)
class Setting:
    """The profile that can be run, and its inputs."""

    profile: str
    notice: str
    """Why the profile is not the one asked for; else empty."""
    checksums: dict[str, str | None]
    """SHA-256 of each input, or None if it cannot be had."""
    lacking: dict[str, str]
    """Why each of those cannot be had."""
    environment: dict[str, Any]


def prepare(profile: str, *, needs_lfw: bool = True, downloads: bool = True) -> Setting:
    """Get the inputs. Without LFW, say so at once and fall back on the sample profile.

    Only the full profile downloads data sets: LFW, and with `downloads` the others too.
    """

    def files_of(name: str) -> list[Path]:
        wanted = downloads and profile == "full" and name in SOURCES
        return _files_in(download(name) if wanted else datasets.local_set(name))

    inputs: dict[str, Callable[[], list[Path]]] = {
        **({"lfw": lambda: datasets.lfw().paths} if profile == "full" else {}),
        "orl": lambda: datasets.orl().paths,
        "models": lambda: [YUNET.locate(), SFACE.locate()],
        **{name: partial(files_of, name) for name in [*SOURCES, "wikipedia"]},
    }
    checksums: dict[str, str | None] = {}
    lacking, notice = {}, ""
    for name, files in inputs.items():
        try:
            checksums[name] = checksum(files())
        except (Unavailable, InputError, OSError) as error:
            if name == "lfw" and needs_lfw:
                notice = f"LFW cannot be had ({error}), so this is the sample profile, on ORL."
                print(notice, flush=True)
            else:
                checksums[name], lacking[name] = None, str(error)
                print(f"Going on without {name}: {error}", flush=True)
    environment = {"versions": _versions(), "hardware": hardware()}
    return Setting("sample" if notice else profile, notice, checksums, lacking, environment)


def provenance(notebook: Path, setting: Setting) -> dict[str, Any]:
    """What a notebook's record says of its origin."""
    cells = [cell.source for cell in read_notebook(notebook).cells]
    code = checksum(imported_by(notebook))
    return {
        "fingerprint": digest([cells, code, setting.environment["versions"]]),
        "code": code,
        "data": setting.checksums,
        "environment": setting.environment,
    }


def named_files(parameters: dict[str, Any]) -> list[Any]:
    """The state of the user's photos, data and methods (``my.py:function``) that a run names."""
    texts = [
        text
        for value in parameters.values()
        for text in (value if isinstance(value, list) else [value])
        if isinstance(text, str) and text
    ]
    places = [Path(re.sub(r"(?<=\.py):\w+$", "", text)).expanduser() for text in texts]
    files = [*filter(os.path.isfile, places), *_files_in(*filter(os.path.isdir, places))]
    return sorted((str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files)


def is_current(record: dict[str, Any] | None, wanted: dict[str, Any]) -> bool:
    """Whether running again would repeat the record."""
    if record is None or record.get("fingerprint") != wanted["fingerprint"]:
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


def _files_in(*folders: Path) -> list[Path]:
    paths: Iterable[Path] = (path for folder in folders for path in folder.rglob("[!.]*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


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
