"""`make lab`: JupyterLab on the contents page, in a checkout whose reports/ it cannot change.

File permissions would not stop root, and Git does not keep them, so the server itself refuses.
"""

from pathlib import Path
from typing import Any

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager
from jupyterlab.labapp import LabApp
from tornado.web import HTTPError

from experiments.runner.notebooks import FOLDER

CONTENTS = FOLDER / "README.md"


class KeepsReports(AsyncLargeFileManager):
    """A published notebook opens read-only, and runs as if it were in notebooks/."""

    def _is_published(self, path: str) -> bool:
        root = Path(self.root_dir)
        return (root / path.strip("/")).resolve().is_relative_to((root / "reports").resolve())

    def _refuse(self, *paths: str) -> None:
        if any(map(self._is_published, paths)):
            raise HTTPError(403, "Only `make reproduce` changes reports/. Save a copy elsewhere.")

    def is_writable(self, path: str) -> bool:
        return not self._is_published(path) and super().is_writable(path)

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        self._refuse(path)
        return await super().save(model, path)

    async def delete_file(self, path: str) -> None:
        self._refuse(path)
        await super().delete_file(path)

    async def rename_file(self, old_path: str, new_path: str) -> None:
        self._refuse(old_path, new_path)
        await super().rename_file(old_path, new_path)

    async def copy(self, from_path: str, to_path: str | None = None) -> Any:
        self._refuse(from_path if to_path is None else to_path)
        return await super().copy(from_path, to_path)

    async def create_checkpoint(self, path: str) -> Any:
        self._refuse(path)
        return await super().create_checkpoint(path)

    async def restore_checkpoint(self, checkpoint_id: str, path: str) -> None:
        self._refuse(path)
        await super().restore_checkpoint(checkpoint_id, path)

    async def get_kernel_path(self, path: str, model: Any = None) -> str:
        return (
            str(FOLDER) if self._is_published(path) else await super().get_kernel_path(path, model)
        )


def open_lab(arguments: list[str]) -> None:
    """Serve the current folder. `arguments` are JupyterLab's own."""
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={Path.cwd()}",
            f"--ServerApp.contents_manager_class={__name__}.KeepsReports",
            f"--LabApp.default_url=/lab/tree/{CONTENTS}",
            # Its overrides.json shows Markdown rendered, so that the links can be followed.
            f"--LabApp.app_settings_dir={Path(__file__).with_name('lab_settings')}",
            *arguments,
        ]
    )
