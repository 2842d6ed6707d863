import gzip
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import count

import numpy as np
import pytest

from facelib import __version__
from facelib.biography.pages.live import fetch_pages
from facelib.errors import InputError, Unavailable
from facelib.wikimedia import client as wikimedia
from facelib.wikimedia.client import Client, Refused
from facelib.wikimedia.commons import look_up_photos, search_photos
from tests.wiki_server import Reply

pytest_plugins = ["tests.wiki_server"]
pytestmark = pytest.mark.filterwarnings("ignore:.*trying again")


@pytest.fixture
def client(wiki):
    return Client(wiki.api_url, wiki.contact)


def test_manners(wiki, client):
    names = [f"{number}.jpg" for number in range(120)]
    photos = look_up_photos(client, names, 500)
    client.download(photos["7.jpg"].url)
    assert list(photos) == names
    assert wiki.downloads == ["7.jpg"]
    assert wiki.agents == {f"facelib/{__version__} (tester@example.org)"}
    assert [query["maxlag"] for query in wiki.queries] == ["5"] * 3
    assert np.diff(wiki.times).min() >= 60 / 200 - 1e-9


@pytest.mark.parametrize(
    ("fault", "wait"),
    [
        (Reply({"error": {"code": "maxlag"}}), 5),
        (Reply({"error": {"code": "maxlag"}}, headers={"Retry-After": 1}), 5),
        (Reply({"error": {"code": "ratelimited"}}, headers={"Retry-After": 9}), 9),
        (Reply(status=429, headers={"Retry-After": 17}), 17),
        (Reply(status=429, headers={"Retry-After": "soon"}), 5),
        (Reply(status=503), 5),
        (Reply(status=502), 1),
        (Reply(b"<html>Log in to this network"), 1),
        (Reply(b"{}", headers={"Content-Length": 99}), 1),
    ],
)
def test_a_passing_fault_is_waited_out(wiki, client, fault, wait):
    wiki.api_script = [fault, {"ok": 1}]
    assert client.ask(action="query") == {"ok": 1}
    assert wiki.times == [0, wait]


def test_a_slow_api_reply_is_followed_by_a_rest(wiki, client):
    wiki.api_script = [Reply({}, seconds=0.9), Reply({}, seconds=1.5), {}]
    for _ in range(3):
        client.ask(action="query")
    assert wiki.times == pytest.approx([0, 0.9, 0.9 + 1.5 + 5])


def test_an_article_comes_from_the_rest_api(wiki, client):
    wiki.articles["AC/DC é?"] = "<p>é</p>"
    assert client.page_html("AC/DC é?") == "<p>é</p>"
    with pytest.raises(Refused, match="404"):
        client.page_html("Nobody")
    assert wiki.queries == []


def test_retry_after_may_be_a_date(wiki, client):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=100), usegmt=True)
    wiki.api_script = [Reply(status=503, headers={"Retry-After": date}), {}]
    client.ask(action="query")
    assert 50 < wiki.times[1] <= 100


@pytest.mark.parametrize(
    ("fault", "message", "requests"),
    [
        (Reply({"error": {"code": "maxlag"}}), "maxlag.*gave up", 5),
        (Reply(status=500), "HTTP 500; gave up", 5),
        (Reply(status=429, headers={"Retry-After": 3600}), "try again in 3600 s", 1),
        (Reply(status=403), "HTTP 403", 1),
        (Reply({"error": {"code": "badvalue", "info": "No."}}), "badvalue: No.", 1),
        (Reply(status=302, headers={"Location": "/w/api.php"}), "redirects", 6),
    ],
)
def test_a_lasting_fault_ends_the_request(wiki, client, fault, message, requests):
    wiki.api_script = [fault] * 20
    with pytest.raises(Unavailable, match=message):
        client.ask(action="query")
    assert len(wiki.queries) == requests


@pytest.mark.parametrize(
    "reply",
    [
        Reply(bytes(2000)),
        Reply(bytes(2000), headers={"Content-Length": None}),
        Reply(gzip.compress(bytes(2000)), headers={"Content-Encoding": "gzip"}),
    ],
)
def test_downloads_are_bounded_in_size(wiki, client, monkeypatch, reply):
    monkeypatch.setattr(wikimedia, "MAX_BYTES", 1000)
    wiki.file_script = [reply]
    with pytest.raises(Refused, match="larger than"):
        client.download(f"{wiki.root}/files/a.jpg")


def test_downloads_are_bounded_in_time(wiki, client, monkeypatch):
    monkeypatch.setattr(wikimedia, "monotonic", count(step=100).__next__)
    wiki.file_script = [bytes(200_000)]
    with pytest.raises(Refused, match="still arriving"):
        client.download(f"{wiki.root}/files/a.jpg")


def test_downloads_follow_redirects_but_never_read_local_files(wiki, client, tmp_path):
    wiki.file_script = [Reply(b"Moved", 301, {"Location": "/files/b.jpg"})]
    assert client.download(f"{wiki.root}/files/a.jpg") == wiki.photo("b.jpg")
    (tmp_path / "a.jpg").write_bytes(b"private")
    with pytest.raises(Refused, match="not a usable address"):
        client.download((tmp_path / "a.jpg").as_uri())


def test_a_continuation_is_merged_into_the_first_request(wiki, client):
    wiki.api_script = [{"continue": {"a": 1, "continue": "x"}}, {"continue": {"b": 2}}, {}]
    assert len(list(client.query(list="things"))) == 3
    first, second, third = wiki.queries
    assert second == first | {"a": "1", "continue": "x"}
    assert third == first | {"b": "2"}


def test_a_continuation_has_an_end(wiki, client, monkeypatch):
    monkeypatch.setattr(wikimedia, "MAX_REPLIES", 4)
    for tokens, message in [([1, 1], "circle"), ([1, 2, 3, 4], "after 4 replies")]:
        wiki.api_script = [{"continue": {"offset": token}} for token in tokens]
        with pytest.raises(Refused, match=message):
            list(client.query())


def test_offline_and_bad_contacts_send_nothing(wiki, monkeypatch):
    for contact in ["", "me", "me@example.org\r\nX: y", "mé@example.org"]:
        with pytest.raises(InputError, match="`contact`"):
            Client(wiki.api_url, contact)
    monkeypatch.setenv("FACELIB_OFFLINE", "1")
    with pytest.raises(Unavailable, match="FACELIB_OFFLINE"):
        Client(wiki.api_url, wiki.contact)


def test_file_titles_are_mapped_back(wiki, client):
    info = {"thumburl": wiki.root.removeprefix("http:") + "/files/New.jpg"}
    info["extmetadata"] = {"LicenseShortName": {"value": "Fair use"}, "NonFree": {"value": "true"}}
    query = {
        "normalized": [{"from": "File:old one.jpg", "to": "Fichier:Old one.jpg"}],
        "redirects": [{"from": "Fichier:Old one.jpg", "to": "Fichier:New.jpg"}],
        "pages": {"-1": {"title": "Fichier:New.jpg", "missing": "", "imageinfo": [info]}},
    }
    wiki.api_script = [{"query": query}]
    photo = look_up_photos(client, ["old_one.jpg"], 500)["old_one.jpg"]
    assert photo.url == f"{wiki.root}/files/New.jpg"
    assert photo.credit.licence == "Fair use (non-free)"


def test_long_titles_are_asked_for_in_addresses_that_the_server_takes(client):
    names = [f"{'Портрет учёного ' * 7}{number}.jpg" for number in range(60)]
    assert list(look_up_photos(client, names, 500)) == names


def test_titles_in_another_chinese_script_are_found(wiki, client):
    wiki.add_article("居里夫人", {"a.jpg": (wiki.photo("a"), "")})
    wiki.variants = {"居禮夫人": "居里夫人", "File:居禮.jpg": "File:居里.jpg"}
    assert [page.title for page in fetch_pages(client, "居禮夫人")] == ["居里夫人"]
    assert look_up_photos(client, ["居禮.jpg"], 500)["居禮.jpg"].title == "File:居里.jpg"


@pytest.mark.parametrize(
    ("width", "asked"), [(961, [960]), (960, [960, 500]), (500, [960, 330]), (251, [960, 250])]
)
def test_a_small_file_comes_as_the_widest_thumbnail_below_its_own_width(wiki, client, width, asked):
    wiki.add_search("Ada", 1)
    wiki.widths = {"Ada_1.jpg": width}
    (photo,) = search_photos(client, "Ada", 960)
    assert (photo.url, photo.credit.rank) == (f"{wiki.root}/files/Ada_1.jpg", "1")
    assert [int(query["iiurlwidth"]) for query in wiki.queries] == asked


def test_the_wording_that_an_author_asks_for_is_the_credit(wiki, client):
    facts = {"Artist": {"value": "ab"}, "Attribution": {"value": "<b>Photo: A. B.</b>"}}
    page = {"title": "File:A.jpg", "imageinfo": [{"extmetadata": facts}]}
    wiki.api_script = [{"query": {"pages": [page]}}]
    assert look_up_photos(client, ["A.jpg"], 500)["A.jpg"].credit.author == "Photo: A. B."


def test_information_that_comes_late_keeps_its_rank(wiki, client):
    def pages(*informed):
        info = {"imageinfo": [{"url": f"{wiki.root}/files/a.jpg"}]}
        found = [
            {"title": f"File:{n}", "index": n} | (info if n in informed else {}) for n in (2, 1)
        ]
        return {"query": {"pages": found}}

    more = [{"continue": {"iicontinue": token}} for token in "ab"]
    wiki.api_script = [pages(2) | more[0], more[1], pages(1)]
    photos = list(search_photos(client, "Ada", 960))
    assert [(p.title, p.credit.rank) for p in photos] == [("File:1", "1"), ("File:2", "2")]
    assert all(photo.url for photo in photos)


def test_recorded_credits(wiki, client, wikipedia):
    wiki.api_script = [wiki.recorded(wikipedia / "api/wptools_imageinfo.json")]
    (photo,) = look_up_photos(client, ["Douglas_adams_portrait_cropped.jpg"], 250).values()
    assert photo.credit.licence == "CC BY-SA 2.0"
    assert photo.credit.author.endswith("from berlin, germany derivative work: Beao")
    assert photo.credit.source.endswith("/wiki/File:Douglas_adams_portrait_cropped.jpg")
    assert len(wiki.queries) == 1  # The reply offers older versions of the file.


def test_recorded_continuations(wiki, client, wikipedia):
    replies = [wiki.recorded(path) for path in sorted(wikipedia.glob("api/openverse_*.json"))]
    wiki.api_script = [*replies, {"batchcomplete": ""}]
    photos = list(search_photos(client, "Volcano", 960))
    titles = {page["title"] for page in replies[0]["query"]["pages"].values()}
    assert sorted(photo.title for photo in photos) == sorted(titles)
    assert all(photo.url.startswith(wiki.root) and photo.credit.licence for photo in photos)
    assert "gucontinue" not in wiki.queries[3]
