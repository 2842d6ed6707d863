"""The environment variables, read at each call so that a notebook can change them."""

import os
from pathlib import Path

import platformdirs


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().absolute() if value else None


def data_dir() -> Path:
    """FACELIB_DATA: the folder of data sets, by default the checkout's ``data/``."""
    return _folder("FACELIB_DATA") or Path(__file__).resolve().parents[1] / "data"


def cache_dir() -> Path:
    """FACELIB_CACHE: where features and downloaded models are kept."""
    return _folder("FACELIB_CACHE") or platformdirs.user_cache_path("facelib")


def models_dir() -> Path | None:
    """FACELIB_MODELS: a folder of model files, which takes the place of downloading them."""
    return _folder("FACELIB_MODELS")


def hub() -> str:
    """HF_ENDPOINT: the address of Hugging Face, or of a mirror that stands in for it."""
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def offline() -> bool:
    """FACELIB_OFFLINE: whether every download is forbidden."""
    return os.environ.get("FACELIB_OFFLINE", "").lower() not in {"", "0", "false", "no"}
