"""The files of `make lab`, which cannot save over a published notebook.

File permissions would not stop root, and Git does not keep them, so the server itself refuses.
"""

import platform
from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from tornado.web import HTTPError


class KeepsReports(AsyncLargeFileManager):
    """A published notebook opens read-only, and runs as if it were in notebooks/."""

    def _is_published(self, path: str) -> bool:
        return Path(path.strip("/")).is_relative_to("reports")

    def is_writable(self, path: str) -> bool:
        return not self._is_published(path) and super().is_writable(path)

    async def get(self, path: str, *arguments: Any, **options: Any) -> Any:
        model = await super().get(path, *arguments, **options)
        if self._is_published(path) and model["type"] == "notebook" and model["content"]:
            # JupyterLab would put the reader's version in, and then ask to save the notebook.
            model["content"]["metadata"]["language_info"]["version"] = platform.python_version()
        return model

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        if self._is_published(path):
            raise HTTPError(403, "Only `make reproduce` changes reports/. Save a copy elsewhere.")
        return await super().save(model, path)

    async def get_kernel_path(self, path: str, model: Any = None) -> str:
        return "notebooks" if self._is_published(path) else await super().get_kernel_path(path)
