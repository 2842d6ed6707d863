import random

import pytest

from experiments.mining.dumps import Article, Photo
from facelib.biography.pages.dump import Dump
from facelib.biography.pages.dump_markup import may_be_biography, without_running_text
from facelib.biography.pages.markup import find_photos
from facelib.biography.pages.page import Page, Skipped
from facelib.biography.pages.person import read_person
from facelib.errors import InputError, Unavailable
from facelib.wikimedia.text import parse_html

ADA = Article("Ada King", [Photo("Ada.jpg", b"ada", "Ada in 1840", infobox=True)])


def read(path):
    return list(Dump.open(path).pages())


@pytest.mark.parametrize("old", [False, True])
def test_titles_and_files_with_odd_characters_are_found(dump, old):
    photos = [Photo("Zoë,_100%_(b).jpg", b"one", "A & <b>", True), Photo("Gone.jpg", None)]
    (page,) = read(dump(Article("Zoë A/B O'Neill", photos), old=old))
    assert (page.title, page.person.living) == ("Zoë A/B O'Neill", True)
    assert [(i.wiki_filename, i.caption, i.infobox, i.content) for i in page.images] == [
        ("Zoë,_100%_(b).jpg", "A & <b>", True, b"one"),
        ("Gone.jpg", "", False, None),
    ]
    wiki = "en.wikipedia.org" if old else "commons.wikimedia.org"
    assert page.images[0].credit.source == f"https://{wiki}/wiki/File:Zo%C3%AB,_100%25_(b).jpg"
    assert page.images[1].problem == "the dump does not hold the image"


@pytest.mark.parametrize("old", [False, True])
def test_only_people_are_read(dump, old):
    born = ("Born", "1960")
    others = [
        Article("Early life of Ada King"),
        Article("Category:1960 births", categories=["1960s births"]),
        Article("List of mayors", rows=(), categories=["Lists of mayors"]),
        Article("The Kings", rows=[("Members", "Ada")], categories=["1960 establishments"]),
        Article("Mr Toad", rows=[born, ("Created by", "K")], categories=["Fictional toads"]),
    ]
    assert [page.title for page in read(dump(*others, ADA, old=old))] == ["Ada King"]


@pytest.mark.parametrize("old", [False, True])
def test_pages_are_found_by_title(dump, old):
    opened = Dump.open(dump(ADA, Article("Bo Li"), old=old))
    assert [page.title for page in opened.pages(["Bo Li", "Nobody", "Bo Li"])] == ["Bo Li"]


def test_the_real_dump_has_five_biographies(wikipedia):
    pytest.importorskip("libzim", reason="needs the dumps extra")
    pages = read(next((wikipedia / "zim").glob("*.zim")))
    assert [(page.title, page.person.living) for page in pages] == [
        ("Betty Carter", False),
        ('David "Fathead" Newman', False),
        ("Hank Crawford", False),
        ("Quincy Jones", True),
        ("Ray Charles", False),
    ]
    assert all(image.content for page in pages for image in page.images)


@pytest.mark.parametrize("name", ["Douglas_Adams.parsoid2017", "Albert_Einstein.actionparse2026"])
def test_dropping_the_running_text_loses_nothing(wikipedia, name):
    article = (wikipedia / "html" / f"{name}.html").read_bytes()
    text = without_running_text(article.decode())
    whole, part = parse_html(article.decode()), parse_html(text)
    assert may_be_biography(article) and len(text) < len(article) / 4
    assert find_photos(part) == find_photos(whole) != []
    assert read_person(part, "A B") == read_person(whole, "A B")


@pytest.mark.parametrize("old", [False, True])
def test_an_article_that_is_no_biography_is_not_parsed(dump, monkeypatch, old):
    monkeypatch.setattr("facelib.biography.pages.dump.parse_html", pytest.fail)
    song = Article("Song", ADA.photos, [("B-side", "Born free")], ["Songs"], "<i>Born</i>")
    assert read(dump(song, old=old)) == []


@pytest.mark.parametrize(
    ("articles", "how", "cause"),
    [
        ([ADA], {"language": "fra"}, "language is 'fra'"),
        ([ADA], {"tags": "wikipedia;_pictures:no"}, "no photos"),
        ([Article("Ada King")], {"old": True}, "no photos"),
    ],
)
def test_an_unusable_dump_is_refused(dump, articles, how, cause):
    with pytest.raises(InputError, match=f"{cause}.*maxi"):
        Dump.open(dump(*articles, **how))


@pytest.mark.parametrize("kept", [0, 0.5, 0.999])
def test_a_dump_that_is_cut_off_is_refused(dump, kept):
    path = dump(ADA)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=r"cut off.*maxi"):
        Dump.open(path)


def test_a_split_dump_is_read(dump):
    path = dump(ADA)
    content = path.read_bytes()
    path.unlink()
    path.with_suffix(".zimaa").write_bytes(content[:3000])
    path.with_suffix(".zimab").write_bytes(content[3000:])
    assert read(path.with_suffix(".zimaa"))[0].images[0].content == b"ada"


def test_a_damaged_cluster_costs_only_its_articles(dump):
    filler = Article("Filler", text="<p>" + "x" * 2_200_000, categories=["Text"])
    path = dump(ADA, filler, Article("Zed Last"))
    content = bytearray(path.read_bytes())
    starts = [i for i in range(len(content)) if content[i : i + 4] == b"\x28\xb5\x2f\xfd"]
    content[starts[1] + 4 : starts[1] + 40] = random.Random(0).randbytes(36)
    path.write_bytes(content)
    pages = read(path)
    assert {page.title for page in pages if isinstance(page, Page)} == {"Ada King", "Zed Last"}
    (lost,) = [page for page in pages if isinstance(page, Skipped)]
    assert lost.name == "Filler" and "damaged" in lost.reason


def test_the_limits_of_size(dump, monkeypatch):
    monkeypatch.setattr("facelib.biography.pages.dump.MOST_ARTICLE_BYTES", 5000)
    monkeypatch.setattr("facelib.biography.pages.dump.MOST_PHOTO_BYTES", 15)
    photos = [Photo(f"{number}.jpg", b"0123456789") for number in range(2)]
    page, long = read(dump(Article("Ada King", photos), Article("Bo Li", text="x" * 5000)))
    assert [bool(image.content) for image in page.images] == [True, False]
    assert "exceed" in page.images[1].problem and "larger than" in long.reason


def test_a_dump_out_of_reach_is_not_taken_for_damage(dump):
    opened = Dump.open(path := dump(ADA))
    path.unlink()
    with pytest.raises(Unavailable, match="Every worker needs the dump"):
        list(opened.biographies(0, 5))
