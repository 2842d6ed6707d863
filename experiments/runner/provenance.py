"""What results depend on besides the code: data, models, library versions and hardware."""

import hashlib
import json
import os
import platform
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib

from experiments import datasets
from experiments.runner.dependencies import PACKAGE, dependencies
from experiments.runner.notebooks import cells
from facelib.errors import InputError, Unavailable
from facelib.faces.models import SFACE, YUNET
from facelib.files import sha256_of


def _local_files(name: str) -> list[Path]:
    return [path for path in datasets.local_set(name).rglob("[!.]*") if path.is_file()]


# Each input's files. Code cannot open a data set without containing its name.
_INPUTS: dict[str, Callable[[], list[Path]]] = {
    "lfw": lambda: datasets.lfw().paths,
    "orl": lambda: datasets.orl().paths,
    "models": lambda: [YUNET.locate(), SFACE.locate()],
    "web16": lambda: _local_files("web16"),
    "wikipedia": lambda: _local_files("wikipedia"),
    "pointing04": lambda: _local_files("pointing04"),
}


@dataclass(frozen=True)
class Setting:
    """The profile that can be run, and its inputs."""

    profile: str
    notice: str
    """Why the profile is not the one asked for; else empty."""
    checksums: dict[str, str | None]
    """SHA-256 of each input, or None if it cannot be had."""
    environment: dict[str, Any]


def prepare(profile: str, *, needs_lfw: bool = True) -> Setting:
    """Get the inputs. Without LFW, say so at once and fall back on the sample profile."""
    checksums: dict[str, str | None] = {}
    notice = ""
    for name, files in _INPUTS.items():
        if name == "lfw" and profile == "sample":
            continue
        try:
            checksums[name] = checksum(files())
        except (Unavailable, InputError) as error:
            if name == "lfw" and needs_lfw:
                profile = "sample"
                notice = f"LFW cannot be had ({error}), so this is the sample profile, on ORL."
                print(notice, flush=True)
            else:
                checksums[name] = None
                print(f"Going on without {name}: {error}", flush=True)
    return Setting(profile, notice, checksums, {"versions": _versions(), "hardware": hardware()})


def provenance(notebook: Path, setting: Setting) -> dict[str, Any]:
    """A notebook's part of the setting, with a fingerprint of all that its results depend on."""
    files = dependencies(notebook)
    code = [cell.source for cell in cells(notebook, "code")] + [
        path.read_text(encoding="utf-8")
        for path in files
        if path.suffix == ".py" and path != Path(datasets.__file__)
    ]
    used = set(re.findall(r"[a-z0-9]+", "\n".join(code))) - {"models"}
    if PACKAGE / "faces" / "models.py" in files:
        used.add("models")
    data = {name: sha256 for name, sha256 in setting.checksums.items() if name in used}
    prose = [cell.source for cell in cells(notebook, "markdown")]
    parts = [code, prose, checksum(files), data, setting.environment["versions"]]
    return {"fingerprint": digest(parts), "data": data, "environment": setting.environment}


def is_current(record: dict[str, Any] | None, wanted: dict[str, Any]) -> bool:
    """Whether running again would repeat the record. What was not run for another cause than a
    missing input, such as a killed worker, is tried again."""
    if record is None or record.get("fingerprint") != wanted["fingerprint"]:
        return False
    return not record["not_run"] or None in wanted["data"].values()


def checksum(files: list[Path]) -> str:
    """Of the files' contents and of their names, wherever the folder that holds them lies."""
    root = os.path.commonpath([path.parent for path in files]) if files else ""
    return digest(sorted((str(path.relative_to(root)), sha256_of(path)) for path in files))


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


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
