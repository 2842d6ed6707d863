"""The manual's examples run, its links lead somewhere, and its reference is current."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import facelib
from experiments import reference
from experiments.mining.simulate import simulated_dump
from experiments.runner import report

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("*/README.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def newcomer(sface, orl_root, tmp_path, monkeypatch):
    """A working folder with the photos that the manual speaks of."""
    monkeypatch.chdir(tmp_path)
    people = {"Ada": "s01", "Bob": "s02", "Dan": "s03", "Eve": "s04"}
    files = {f"photos/{n}/{i}.jpg": f"{p}/0{i}" for n, p in people.items() for i in range(1, 8)}
    for file, source in (
        files
        | {
            "photos/Ada/stranger.jpg": "s32/01",
            "new.jpg": "s01/09",
            "test_photos/Bob/1.jpg": "s02/09",
        }
    ).items():
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Image.open(orl_root / f"{source}.pgm").save(file, quality=95)


def test_the_walkthrough_runs(newcomer):
    exec("\n".join(blocks("docs/walkthrough.md", "python")), {})
    assert facelib.open_gallery("gallery").name("new.jpg")["name"].tolist() == ["Ada"]
    assert list(Path("dataset").glob("train/Ada/*.jpg"))


def test_the_annotators_page_runs(newcomer):
    exec("\n".join(blocks("docs/annotator.md", "python")), names := {})
    assert names["answer"].names["name"][0] == "Ada"


@pytest.mark.filterwarnings("ignore:.*pairs")
def test_the_readmes_examples_run(newcomer, orl):
    first, second, gallery = blocks("README.md", "python")
    simulated_dump(Path("wikipedia_en_all_maxi.zim"), orl, 24, others=0, seed=0)
    exec("\n".join([first, second, gallery]), names := {})
    assert len(names["annotator"].faces_) > 20
    assert names["pairs"]["fold"].nunique() > 1
    assert list(Path("dataset").glob("train/Ada/*.jpg"))


def test_the_readmes_headlines_are_those_of_the_published_report(monkeypatch):
    monkeypatch.chdir(ROOT)
    generated = report.headlines(Path("reports"))
    assert "**" in generated and generated in Path("README.md").read_text("utf-8")


def test_the_commands_run(newcomer):
    (script,) = blocks("docs/commands.md", "sh")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-ec", script], check=True, env=os.environ | path, capture_output=True)
    assert {folder.name for folder in Path("dataset").glob("*/")} >= {"Ada", "Cy", "Robert"}


def test_the_public_examples_run():
    runner, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE), set()
    for name in facelib.__all__:
        public = getattr(facelib, name)
        scope = vars(sys.modules[public.__module__])
        for test in doctest.DocTestFinder().find(public, name, globs=scope):
            failed, attempted = runner.run(test)
            assert not failed
            tried |= {name} if attempted else set()
    assert tried >= {"Annotator", "LabelRefiner", "clean_labels", "knn_graph", "refine_labels"}


def test_the_reference_is_what_the_docstrings_say():
    written = {page.name: page.read_text("utf-8") for page in reference.FOLDER.glob("*.md")}
    assert written == reference.pages(), "run python -m experiments.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files(page):
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]+)', page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
