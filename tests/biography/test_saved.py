from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facelib.biography.pages.local import read_saved_page
from facelib.biography.pages.page import Link
from facelib.errors import InputError


def img(name, width=200, height=200):
    return f'<img src="{name}" width="{width}" height="{height}">'


def infobox(*rows):
    return f'<table class="infobox">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def figure(picture, caption="Ada"):
    return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


A, B = img("a.jpg"), img("b.jpg")


@pytest.fixture
def read(tmp_path):
    def read(html, file="Ada_King.html"):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(html, encoding="utf-8")
        return read_saved_page(tmp_path / file)

    return read


@pytest.mark.parametrize(
    ("html", "captions"),
    [
        (
            figure(A, "One<br>t<i>w</i>o<sup class=reference>[1]</sup><style>p{}</style>"),
            ["One two"],
        ),
        (figure(f"<noscript>{A}</noscript><span data-src=a.jpg></span>") + figure(A), ["Ada"]),
        (f"<p>{A}</p>{figure(B)}", ["", "Ada"]),
        (
            f"<ul><li class=gallerybox><div><div class=thumb>{A}</div><div class=gallerytext></div>"
            f"</div><li class=gallerybox><div class=thumb>{B}</div><div class=gallerytext>Bo</ul>",
            ["", "Bo"],
        ),
        (
            f"<div class=thumbinner><div class=trow><div class=tsingle>{A}</div><div class=tsingle>"
            f"<div>{B}</div><div class=thumbcaption>Bo</div></div></div>"
            "<div class=trow><div class=thumbcaption>Both</div></div></div>",
            ["Both", "Bo"],
        ),
        (infobox(f"<td>{A}<br><small>Ada</small>"), ["Ada"]),
        (infobox(f"<td>{A}", "<td>Ada in 1840"), ["Ada in 1840"]),
        (infobox(f"<td>{A}", "<th>Born<td>1815"), [""]),
        (infobox(f"<td>{A}", "<td><b>Incumbent</b>"), [""]),
        (f"<div class=infobox_v3><div>{A}</div><div class=legend>Ada</div></div>", ["Ada"]),
        (infobox(f"<td>{img('Ada_gives_an_autograph.jpg')}"), [""]),
    ],
)
def test_captions(read, html, captions):
    assert [image.caption for image in read(html).images] == captions


@pytest.mark.parametrize(
    "html",
    [
        figure(img("icon.png", 20, 20)),
        figure(img("220px-Flag_of_Peru.svg.png")),
        figure(img("220px-Ada_signature.png", 220, 60)),
        figure(img("220px--Speech.ogv.jpg")),
        infobox(f"<th>Firma<td>{A}"),
        infobox("<th>Signature", f"<td>{A}"),
        infobox(f"<td>{img('100px-Arms.svg.png')}"),
        f"<div class=navbox>{figure(A)}</div>",
        f"<table class=sidebar><tr><td>{A}</table>",
        f"{A}<div id=mw-content-text></div>",
    ],
)
def test_what_is_not_a_photo_of_the_page(read, html):
    assert read(html).images == ()


@pytest.mark.parametrize(
    "picture",
    [
        f'<a href="/wiki/File:Zo%C3%AB,_1.tif">{A}</a>',
        f'<a href="/w/index.php?title=Datei:Zoë,_1.tif&amp;x=1">{A}</a>',
        '<img resource="./File:Zoë,_1.tif" src="data:image/jpeg;base64,AAAA">',
        f'<a href="/wiki/Zoë">{img("//host/thumb/a/ab/Zoë%2C_1.tif/220px-thumbnail.tif.jpg")}</a>',
        img("../I/m/lossy-page1-220px-Zoë%252C_1.tif.jpg.webp"),
    ],
)
def test_file_names(read, picture):
    assert read(figure(picture)).images[0].wiki_filename == "Zoë,_1.tif"


def test_links(read):
    hrefs = ["/wiki/Bo_Li#Life", "./Bo_Li", "Bo_Li.html", "/w/index.php?title=Bo_Li&amp;redlink=1"]
    hrefs += ["#cite_note-1", "/wiki/File:Bo.jpg"]
    caption = "".join(f'<a href="{href}">Bo</a>' for href in hrefs)
    assert read(figure(A, caption)).images[0].links == (Link("Bo", "Bo Li"),) * 4


def test_titles(read):
    assert read("<title>Zoë Lee - Wikipedia</title>").title == "Zoë Lee"
    assert read("<div></div>").title == "Ada King"


def test_photos_are_sought_inside_the_folder_only(read, tmp_path):
    (tmp_path / "A").mkdir()
    (tmp_path / "I").mkdir()
    for name in ["A/a b.jpg", "A/c%2C.jpg", "I/d.jpg", "e.jpg"]:
        (tmp_path / name).touch()
    (tmp_path / "A/f.jpg").symlink_to(tmp_path / "e.jpg")
    sources = ["a%20b.jpg", "c%2C.jpg", "../I/d.jpg", "../e.jpg", "f.jpg", "g.jpg", "//h/h.jpg"]
    images = read("".join(map(img, sources)), "A/page.html").images
    assert [i.path.name for i in images if i.path] == ["a b.jpg", "c%2C.jpg", "d.jpg"]
    assert ["outside" in image.problem for image in images[3:]] == [True, True, False, False]


@pytest.mark.parametrize("text", ["", "%PDF-1.7", "MIME-Version: 1.0\n\n<html>"])
def test_other_files_are_refused(read, text):
    with pytest.raises(InputError, match="not HTML"):
        read(text)


# The counts are those of each file's infobox portrait and its frames of still pictures.
@pytest.mark.parametrize(
    ("file", "title", "photos", "portrait_caption"),
    [
        ("html/Alan_Turing*", "Alan Turing", 9, "Turing in 1936"),
        ("html/*actionparse*", "Albert Einstein", 36, "Einstein in 1947"),
        ("html/*live2026*", "Albert Einstein", 36, "Einstein in 1947"),
        ("html/Barack*", "Barack Obama", 42, ""),
        ("html/Douglas*", "Douglas Adams", 5, ""),
        ("html/John*", "John McCain", 26, ""),
        ("html/Narendra*", "Narendra Modi", 22, "Official portrait, 2022"),
        ("saved/*2015/A/Quincy*", "Quincy Jones", 3, "Jones in 2014"),
        ("saved/*2015/A/Ray*", "Ray Charles", 11, "Ray Charles in 1990"),
        ("saved/*2019/A/Hank*", "Hank Crawford", 1, ""),
        ("saved/*2019/A/Ray*", "Ray Charles", 8, "Charles in the 1960s"),
        ("saved/*kalam/*.html", "A. P. J. Abdul Kalam", 5, ""),
    ],
)
def test_real_pages(wikipedia, file, title, photos, portrait_caption):
    page = read_saved_page(next(wikipedia.glob(file)))
    portrait, *others = page.images
    assert (page.title, len(page.images), portrait.caption) == (title, photos, portrait_caption)
    assert portrait.infobox and all(image.caption and not image.infobox for image in others)
    assert {image.path is not None for image in page.images} == {file.startswith("saved")}


pieces = st.sampled_from(
    [
        *["<figure>", "</figure>", "<figcaption>", "<tr>", "<td>", "</td>", "<th>", "<h1>"],
        *["</div>", "<![", "<?xml", "\0"],
        *[f"<div class={name}>" for name in ("infobox", "thumbinner", "thumbcaption", "''")],
        *["<table class=infobox>", "<a href='//['>", "<a href>", "<img>", "<meta charset=hex>", A],
        *[img("%00.jpg"), img("x" * 5000 + ".jpg"), img("c.jpg", "²", "9" * 5000), "&#xd800;"],
    ]
)


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(pieces | st.text(max_size=3), min_size=5, max_size=30))
def test_generated_pages_end_without_a_traceback(read, parts):
    with suppress(InputError):
        page = read("<body>" + "".join(parts))
        assert page.title and all(image.problem for image in page.images)


def test_a_saved_copy_is_read_in_place_of_a_remote_one(read, tmp_path):
    (tmp_path / "img_1.jpg").touch()
    (image,) = read('<img data-src="//host/220px-Ada.jpg" src="img_1.jpg">').images
    assert (image.path.name, image.wiki_filename) == ("img_1.jpg", "Ada.jpg")


@pytest.mark.parametrize(("wiki", "licence"), [("en", "probably non-free"), ("commons", "")])
def test_wikipedias_own_uploads_count_as_non_free(read, wiki, licence):
    address = f"//upload.wikimedia.org/wikipedia/{wiki}/thumb/a/ab/a.jpg/330px-a.jpg"
    (image,) = read(figure(f'<img src="a.jpg" srcset="{address} 1.5x">')).images
    assert image.credit.licence == licence
