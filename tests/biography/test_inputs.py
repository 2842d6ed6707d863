import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.biography.pages.inputs import locate_article, open_pages
from facelib.errors import InputError, Unavailable
from tests.wiki_server import Reply

pytest_plugins = ["tests.wiki_server"]


@pytest.fixture
def pages(wiki, tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Bo_Li_2025").mkdir()
    (tmp_path / "Bo_Li_2025/page.json").write_text(json.dumps({"title": "Bo Li", "images": []}))
    wiki.add_article("Ada King", {n: (wiki.photo(n), f"Ada & {n}") for n in ["A_1.jpg", "B.jpg"]})
    return lambda *given, contact=wiki.contact: list(
        open_pages(given, contact=contact, api_url=wiki.api_url)
    )


def test_local_pages_need_no_network(wiki, pages, tmp_path, monkeypatch):
    monkeypatch.setenv("FACELIB_OFFLINE", "1")
    (tmp_path / "saved.html").write_text("<h1>Cy</h1>")
    found = pages("Bo_Li_2025", "Bo_Li_2025/page.json", "saved.html", ".", contact=None)
    assert [page.title for page in found] == ["Bo Li", "Bo Li", "Cy", "Bo Li", "Cy"]
    with pytest.raises(Unavailable, match="FACELIB_OFFLINE"):
        pages("Ada King")
    assert wiki.times == []


@pytest.mark.parametrize("slip", ["pages/Ada", "Ada.html", "page.json", "Bo_Li_2024", "C:\\Ada"])
def test_a_mistyped_path_sends_no_request(wiki, pages, slip):
    with pytest.raises(InputError, match="no such file or folder"):
        pages("Ada King", slip)
    assert wiki.times == []


def test_a_title_needs_a_contact(wiki, pages):
    with pytest.raises(InputError, match=r"no such file or folder.*`contact`"):
        pages("Ada King", contact=None)
    assert wiki.times == []


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("Martin_Luther King Jr.", ("en", "Martin Luther King Jr.")),
        ("https://fr.m.wikipedia.org/wiki/Ir%C3%A8ne_Curie?x=1#Vie", ("fr", "Irène Curie")),
        ("en.wikipedia.org/wiki/AC/DC", ("en", "AC/DC")),
        ("https://de.wikipedia.org/w/index.php?title=A%26B", ("de", "A&B")),
    ],
)
def test_titles_and_urls(argument, expected):
    assert locate_article(argument) == expected


@pytest.mark.parametrize(
    "argument", ["https://wikipedia.org.example/wiki/A", "A|B", "", "http://["]
)
def test_what_names_no_article(argument):
    with pytest.raises(InputError):
        locate_article(argument)


@given(st.sampled_from(["", "http://", "en.wikipedia.org/wiki/"]), st.text())
def test_generated_arguments_end_without_a_traceback(start, rest):
    with suppress(InputError):
        assert all(locate_article(start + rest))


def test_a_live_page_is_downloaded_once(wiki, pages):
    wiki.redirects = {"Ada": "Ada King", "File:B.jpg": "File:C.jpg"}
    page, again = pages("Ada", f"{wiki.root}/wiki/Ada_King")
    assert page == again and page.title == "Ada King"
    assert [(i.wiki_filename, i.caption, i.infobox) for i in page.images] == [
        ("A_1.jpg", "Ada & A_1.jpg", True),
        ("B.jpg", "Ada & B.jpg", False),
    ]
    assert wiki.downloads == ["A_1.jpg", "C.jpg"]
    assert page.images[1].path.read_bytes() == wiki.photo("C.jpg")
    assert page.images[1].credit.licence == "CC BY 4.0"


def test_a_failed_photo_has_a_reason_and_is_not_cached(wiki, pages):
    wiki.file_script = [Reply(b"<html>")]
    assert [image.problem for image in pages("Ada King")[0].images] == ["not an image", ""]
    assert all(image.path for image in pages("Ada King")[0].images)


def test_missing_and_ambiguous_titles_are_explained(wiki, pages):
    with pytest.raises(Unavailable, match=r"Nobody: .*no such article"):
        pages("Nobody")
    page = {"ns": 0, "title": "King", "pageprops": {"disambiguation": ""}}
    wiki.api_script = [{"query": {"pages": [page]}}]
    with pytest.raises(Unavailable, match="King: a disambiguation page"):
        pages("King")


def test_a_category(wiki, pages):
    wiki.add_article("Cy", {})
    wiki.redirects = {"Ada": "Ada King"}
    wiki.categories = {"Category:Poets": ["Ada", "Ada King", "Gone", "Cy"], "Category:None": []}
    ada, gone, cy = pages("Category:Poets")
    assert (ada.title, gone.name, cy.title) == ("Ada King", "Gone", "Cy")
    assert "no such article" in gone.reason
    with pytest.raises(Unavailable, match="no articles"):
        pages("Category:None")


def test_a_recorded_article(wiki, pages, wikipedia):
    html = (wikipedia / "html/Douglas_Adams.parsoid2017.html").read_text(encoding="utf-8")
    wiki.articles["Douglas Adams"] = html
    names = ["wptools_redirect", "wptools_imageinfo"]
    wiki.api_script = [wiki.recorded(wikipedia / f"api/{name}.json") for name in names]
    (page,) = pages("Adams, Douglas")
    assert (page.title, len(page.images)) == ("Douglas Adams", 5)
    assert page.person.is_biography and not page.person.living
    assert page.images[0].infobox and page.images[0].credit.licence == "CC BY-SA 2.0"
    assert "parse" not in [query["action"] for query in wiki.queries]


def test_a_recorded_category(wiki, pages, wikipedia):
    first = wiki.recorded(wikipedia / "api/wptools_category_cmcontinue.json")
    wiki.add_article("Allison Abbate", {})
    wiki.api_script = [None, first, None, {"batchcomplete": True}]
    assert [page.title for page in pages("Category:BAFTA winners")] == ["Allison Abbate"]
    assert wiki.queries[-1]["cmcontinue"] == first["continue"]["cmcontinue"]


def test_a_chinese_address_may_name_its_script():
    assert locate_article("https://zh.wikipedia.org/zh-tw/%E5%A7%9A%E6%98%8E") == ("zh", "姚明")
