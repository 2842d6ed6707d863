import csv
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facelib.cli.main import main
from facelib.credits import read_credits
from facelib.errors import InputError
from facelib.wikimedia.collect import collect as collect_table
from tests.wiki_server import Reply

pytest_plugins = ["tests.wiki_server"]
generated = settings(max_examples=40, suppress_health_check=list(HealthCheck))


@pytest.fixture
def collect(wiki, tmp_path):
    def run(names, *flags, file="names.txt", out=tmp_path / "photos"):
        (tmp_path / file).write_bytes(names.encode() if isinstance(names, str) else names)
        return main(["collect", str(tmp_path / file), "--out", str(out), *wiki.flags, *flags])

    return run


def ranks(folder):
    """Those in sources.csv, which must list exactly the files that are there."""
    credits = read_credits(folder)
    assert {path.name for path in folder.glob("[!.]*")} == {*credits, "sources.csv"}
    return sorted(int(credit.rank) for credit in credits.values())


def test_the_first_200_photos_with_their_credits(wiki, collect, tmp_path, capsys):
    wiki.add_search("Ada", 260)
    assert collect("Ada\nNobody\n") == 0
    folder = tmp_path / "photos/Ada"
    assert ranks(folder) == list(range(1, 201))
    with (folder / "sources.csv").open() as stream:
        row = list(csv.DictReader(stream))[56]
    assert (folder / row.pop("photo")).read_bytes() == wiki.photo("Ada_57.jpg")
    assert row == {
        "rank": "57",
        "source": f"{wiki.root}/wiki/File:Ada_57.jpg",
        "author": "A & B",
        "licence": "CC BY 4.0",
        "licence_url": f"{wiki.root}/licence",
    }
    assert len(wiki.queries) == 4 + 1
    assert capsys.readouterr() == ("", "Ada: 200 photos\nNobody: no photos\n")


def test_a_stopped_run_resumes(wiki, collect, tmp_path, capsys):
    wiki.add_search("Ada", 5)
    wiki.file_script = [None, None, Reply(status=429, headers={"Retry-After": 3600})]
    assert collect("Ada", "--limit", "4") == 2
    assert "resume" in capsys.readouterr().err
    assert ranks(tmp_path / "photos/Ada") == [1, 2]
    wiki.downloads.clear()
    assert collect("Ada", "--limit", "4") == 0
    assert wiki.downloads == ["Ada_3.jpg", "Ada_4.jpg"]
    wiki.times.clear()
    assert collect("Ada", "--limit", "4") == 0
    assert wiki.times == []


def test_a_deleted_photo_stays_away_with_or_without_its_row(wiki, collect, tmp_path):
    wiki.add_search("Ada", 9)
    collect("Ada", "--limit", "4")
    folder = tmp_path / "photos/Ada"
    first, second, *_ = sorted(folder.glob("*.jpg"))
    first.unlink()
    second.unlink()
    lines = (folder / "sources.csv").read_text().splitlines(keepends=True)
    (folder / "sources.csv").write_text("".join(line for line in lines if second.name not in line))
    wiki.downloads.clear()
    assert collect("Ada", "--limit", "5") == 0
    assert wiki.downloads == ["Ada_5.jpg"]


def test_a_folder_of_an_earlier_release_keeps_its_deletions_and_typed_credits(
    wiki, collect, tmp_path
):
    wiki.add_search("Ada", 3)
    collect("Ada", "--limit", "2")
    folder = tmp_path / "photos/Ada"
    (folder / ".facelib-written").unlink()
    first, second = sorted(folder.glob("*.jpg"))
    first.unlink()
    title = "\ufeffMy credits\r\n"
    rows = f"\r\n1;{first.name};;\r\n2;{second.name};asked, 3 May;Mine\r\n;own.jpg;;CC0"
    (folder / "sources.csv").write_bytes(f"{title}Rank;Photo;Notes;License{rows}".encode())
    assert collect("Ada") == 0
    header = "Rank;Photo;Notes;License;source;author;licence_url"
    assert (folder / "sources.csv").read_bytes().startswith(f"{title}{header}{rows}\r\n".encode())
    licences = [credit.licence for credit in read_credits(folder).values()]
    assert licences == ["", "Mine", "CC0", "CC BY 4.0"] and not first.exists()


def test_a_folder_out_of_reach_is_not_filled_again(wiki, collect, tmp_path, capsys):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/Ada").symlink_to(tmp_path / "drive")
    assert collect("Ada") == 2
    assert "leads nowhere" in capsys.readouterr().err and wiki.queries == []


def test_bad_files_are_skipped_and_tried_again_next_time(wiki, collect, tmp_path, capsys):
    wiki.add_search("Ada", 5)
    wiki.file_script = [
        Reply(status=404),
        b"<html>",
        wiki.photo("x")[:-30],
        *[Reply(status=500)] * 5,
    ]
    assert collect("Ada") == 0
    assert ranks(tmp_path / "photos/Ada") == [5]
    messages = capsys.readouterr().err
    assert all(why in messages for why in ["HTTP 404", "not an image", "damaged", "HTTP 500"])
    assert collect("Ada") == 0
    assert ranks(tmp_path / "photos/Ada") == [1, 2, 3, 4, 5]


def test_throttled_originals_are_left_for_a_later_run(wiki, collect, tmp_path):
    wiki.add_search("Ada", 5)
    wiki.add_search("Bo", 1)
    wiki.widths = {"Ada_1.jpg": 200, "Ada_2.jpg": 600, "Ada_3.jpg": 250}
    wiki.throttles_originals = True
    assert collect("Ada\nBo") == 0
    assert (ranks(tmp_path / "photos/Ada"), ranks(tmp_path / "photos/Bo")) == ([2, 4, 5], [1])
    assert [name for name in wiki.downloads if "original" in name] == ["original/Ada_1.jpg"]
    wiki.throttles_originals = False
    assert collect("Ada") == 0
    assert ranks(tmp_path / "photos/Ada") == [1, 2, 3, 4, 5]


def test_python_takes_a_list_and_returns_a_table_of_photos(wiki, tmp_path):
    wiki.add_search("Ada", 3)
    options = {"contact": wiki.contact, "api_url": wiki.api_url}
    for _ in range(2):
        with pytest.warns(UserWarning, match="no photos of Nobody"):
            names = ["Ada", None, float("nan"), "ada", "Nobody"]
            table = collect_table(names, str(tmp_path), limit=2, **options)
        assert table[["name", "rank", "author"]].to_numpy().tolist() == [
            ["Ada", 1, "A & B"],
            ["Ada", 2, "A & B"],
        ]
        assert Path(table["photo"][1]).read_bytes() == wiki.photo("Ada_2.jpg")
    with pytest.raises(InputError, match="not one name"):
        collect_table("Ada Lovelace", tmp_path, **options)
    with pytest.raises(InputError, match="`limit`"):
        collect_table(["Ada"], tmp_path, limit=2.5, **options)


def test_a_server_that_forbids_downloads_is_left_alone(wiki, collect):
    wiki.add_search("Ada", 20)
    wiki.file_script = [Reply(status=403)] * 20
    assert collect("Ada") == 2
    assert len(wiki.downloads) == 3


def test_one_failed_search_does_not_stop_the_others(wiki, collect, tmp_path):
    wiki.add_search("Bo", 1)
    wiki.api_script = [{"error": {"code": "cirrussearch-query-too-long"}}]
    assert collect("Ada\nBo") == 2
    assert ranks(tmp_path / "photos/Bo") == [1]


def test_no_name_leaves_the_output_folder(wiki, collect, tmp_path):
    names = [
        "../../x.jpg",
        "/x.jpg",
        "..\\x.jpg",
        "X.jpg",
        "x.jpg",
        "sources.csv",
        "=" + "名" * 300,
    ]
    wiki.searches["../Ada"] = names
    assert collect("../Ada") == 0
    (folder,) = (tmp_path / "photos").glob("[!.]*")
    assert len(ranks(folder)) == len({path.name.lower() for path in folder.glob("[!.]*")}) - 1 == 7
    assert {path.name for path in tmp_path.iterdir()} == {"names.txt", "photos"}


def test_names_stay_text_in_the_search(wiki, collect):
    assert collect('A&B -C OR D\nx" insource:/y/ "\\\nZoë_O\'Neil\n***') == 0
    assert [query["gsrsearch"].removesuffix(" filetype:bitmap") for query in wiki.queries] == [
        '"A&B -C OR D"',
        '"x insource:/y/"',
        '"Zoë O\'Neil"',
    ]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("names.txt", "\ufeffZoë Lee\r\n\r\n  King, Jr.\u00a0\r\n# Again\r\nzoe\u0308_lee"),
        ("names.txt", "Name\tBorn\nZoë Lee\t1900\nKing, Jr.\t1929\n"),
        ("names.csv", 'Zoë Lee,\n,\n"King, Jr.",\n'),
        ("names.csv", 'Full name\nZoë Lee\n"King, Jr."\n'),
        ("names.csv", 'name\nZoë Lee\n"King, Jr."\n'),
        ("names.txt", "Name\n# Poets, and others\nZoë Lee\nKing, Jr.\n"),
        ("names.txt", "\x1b[0m\x1b[01;34mZoë Lee\x1b[0m\n\x1b[01;34mKing, Jr.\x1b[0m\n"),
        ("names.csv", 'name,photos\n# Poets\nZoë Lee,2\n"King, Jr.",3\nGrand Total,5\n'),
        ("names.csv", '#,name\n# Poets, living, or not\n1,\x1b[32mZoë Lee\x1b[0m\n#2,"King, Jr."'),
        ("names.csv", "My list;\n\nId;NAME\n1;Zoë Lee\n;\n2;King, Jr.\n"),
    ],
)
def test_lists_as_people_save_them(wiki, collect, capsys, file, text):
    assert collect(text, file=file) == 0
    assert capsys.readouterr().err == "Zoë Lee: no photos\nKing, Jr.: no photos\n"


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("names.txt", b"\n \n", "no names"),
        ("names.txt", "Zoë".encode("cp1252"), "UTF-8"),
        ("names.txt", "Ada".encode("utf-16-le"), "UTF-8"),
        ("names.txt", b"Ada\t1815", "columns name"),
        ("names.csv", b"person,born\nAda,1815", "columns name"),
    ],
)
def test_an_unclear_list_is_refused(wiki, collect, capsys, file, content, cause):
    assert collect(content, file=file) == 2
    message = capsys.readouterr().err
    assert file in message and cause in message
    assert wiki.queries == []


def test_every_recorded_reply_is_survived(wiki, collect, wikipedia, tmp_path):
    for path in wikipedia.glob("api/*.json"):
        wiki.api_script = [wiki.recorded(path)]
        assert collect(path.stem, "--limit", "2") == 0
    assert len(ranks(tmp_path / "photos/wikijs_imageinfo_1")) == 2


@generated
@given(
    st.binary(max_size=30)
    | st.lists(st.text() | st.sampled_from(["name", *',;"\n\t'])).map("".join),
    st.sampled_from(["names.txt", "names.csv"]),
)
def test_generated_lists_end_without_a_traceback(collect, content, file):
    assert collect(content, file=file) in (0, 2)


@generated
@given(st.data())
def test_generated_replies_end_without_a_traceback(wiki, collect, tmp_path, data):
    wiki.add_search("Ada", 1)
    asked = "/w/api.php?action=query&gsrlimit=1&gsrsearch=%22Ada%22+filetype:bitmap"
    wiki.api_script = []
    reply = node = json.loads(json.dumps(wiki.answer(asked).body))
    path = ["query", "pages", 0, "imageinfo", 0, "extmetadata", "Artist", "value"]
    depth = data.draw(st.integers(0, len(path) - 1))
    for key in path[:depth]:
        node = node[key]
    key = data.draw(st.sampled_from([*node, "continue", "error"])) if isinstance(node, dict) else 0
    node[key] = data.draw(st.sampled_from([None, 7, "", "\ud800/..\0", [], [None], {"self": []}]))
    wiki.api_script = [reply]
    assert collect("Ada", out=Path(tempfile.mkdtemp(dir=tmp_path))) in (0, 2)
