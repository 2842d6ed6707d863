import asyncio
import platform

import nbformat
import pytest
from tornado.web import HTTPError

from experiments.runner.lab import KeepsReports

TEXT = {"type": "file", "format": "text", "content": "changed"}


@pytest.fixture
def server(tmp_path):
    for folder in ("reports", "notebooks"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.txt").write_text("as it was")
    return KeepsReports(root_dir=str(tmp_path), delete_to_trash=False)


@pytest.mark.parametrize(
    "action",
    [
        lambda server: server.save(TEXT, "/reports/a.txt"),
        lambda server: server.new_untitled("reports", "notebook"),
        lambda server: server.copy("reports/a.txt"),
    ],
)
def test_nothing_is_saved_among_the_published_results(server, tmp_path, action):
    with pytest.raises(HTTPError, match="make reproduce"):
        asyncio.run(action(server))
    assert [path.read_text() for path in (tmp_path / "reports").iterdir()] == ["as it was"]


def test_a_published_file_is_read_only_and_a_copy_of_it_is_not(server, tmp_path):
    assert not asyncio.run(server.get("reports/a.txt"))["writable"]
    assert asyncio.run(server.get_kernel_path("reports/notebooks/a.ipynb")) == "notebooks"
    assert asyncio.run(server.copy("reports/a.txt", "notebooks/b.txt"))["writable"]
    asyncio.run(server.save(TEXT, "notebooks/b.txt"))
    assert (tmp_path / "notebooks/b.txt").read_text() == "changed"


def test_a_notebook_published_under_another_python_opens_with_nothing_to_save(server, tmp_path):
    language = {"language_info": {"name": "python", "version": "3.0.0"}}
    nbformat.write(nbformat.v4.new_notebook(metadata=language), tmp_path / "reports/a.ipynb")
    opened = asyncio.run(server.get("reports/a.ipynb"))["content"]
    assert opened.metadata.language_info.version == platform.python_version()
