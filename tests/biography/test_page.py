import json
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facelib.biography.pages.local import read_page
from facelib.biography.pages.page import Page, PageImage
from facelib.errors import InputError


def test_a_page_as_an_editor_saves_it(tmp_path):
    (tmp_path / "a.jpg").touch()
    first = {"file": "a.jpg", "wiki_filename": "Z.jpg", "caption": "Zo\u00adë,\n1900", "infobox": 1}
    record = {"title": "Zoë", "note": 3, "images": [first, {"file": "b.jpg", "caption": None}]}
    (tmp_path / "page.json").write_text(json.dumps(record, ensure_ascii=False), "utf-8-sig")
    images = (
        PageImage(tmp_path / "a.jpg", "Z.jpg", "Zoë, 1900", True, name="a.jpg"),
        PageImage(None, name="b.jpg", problem="no such file"),
    )
    assert read_page(tmp_path) == read_page(tmp_path / "page.json")
    assert read_page(tmp_path) == Page("Zoë", images, tmp_path.name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ("[]", "expected an object"),
        ('{"images": []}', "title"),
        ('{"title": "A"}', "images"),
        ('{"title": "A", "images": ["a.jpg"]}', "image 1.*file"),
        ('{"title": "A", "images": [{"file": "a", "infobox": "false"}]}', "infobox"),
        ('{"title": "A", "images": [{"file": "a", "caption": 1900}]}', "caption"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "page.json").write_text(text)
    with pytest.raises(InputError, match=f"page.json.*{cause}"):
        read_page(tmp_path)


def test_files_stay_inside_the_folder(tmp_path):
    private, folder = tmp_path / "private.jpg", tmp_path / "page"
    private.touch()
    folder.mkdir()
    (folder / "link.jpg").symlink_to(private)
    for file in ["../private.jpg", "..\\private.jpg", str(private), "link.jpg"]:
        (folder / "page.json").write_text(json.dumps({"title": "A", "images": [{"file": file}]}))
        with pytest.raises(InputError, match="outside"):
            read_page(folder)


def test_real_pages(wikipedia):
    pages = [read_page(folder) for folder in (wikipedia / "pages").iterdir()]
    assert sum(image.path is not None for page in pages for image in page.images) == 282
    assert len({page.title for page in pages}) == 10


values = st.sampled_from([None, 1, True, [], {}, "\0", "\ud800", "x" * 5000]) | st.text()
keys = st.sampled_from(["wiki_filename", "caption", "infobox"])
entries = st.builds(lambda f, rest: {"file": f} | rest, values, st.dictionaries(keys, values))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.just("A") | values, st.lists(entries, max_size=2) | values)
def test_generated_pages_end_without_a_traceback(tmp_path, title, images):
    (tmp_path / "page.json").write_text(json.dumps({"title": title, "images": images}))
    with suppress(InputError):
        assert len(read_page(tmp_path).images) == len(images)
