"""The rules that every writer shares: replace only your own, out of reach, nothing private."""

import errno
import stat

import pytest

from facelib import outputs
from facelib.errors import InputError
from facelib.outputs import LEDGER, Output, write_file
from facelib.privacy import shared_path
from facelib.reach import obstacle
from tests.disk_faults import failing_at


def held(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.name[0] != "."]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_only_unchanged_files_of_the_same_source_are_replaced(tmp_path):
    Output(tmp_path).write({"a/1": b"1", "b": b"2", "c": b"3"}, "page")
    (tmp_path / "b").write_bytes(b"typed")
    (tmp_path / "mine").write_bytes(b"mine")
    before = held(tmp_path)
    for file, source, why in [
        ("b", "page", "has been changed"),
        ("mine", "page", "not written by facelib"),
        ("c", "other", "another source"),
    ]:
        with pytest.raises(InputError, match=why):
            Output(tmp_path).write({"new": b"", file: b"x"}, source)
        with pytest.raises(InputError, match=why):
            Output(tmp_path).write({}, source, remove=[file])
    assert held(tmp_path) == before
    Output(tmp_path).write({"c": b"4"}, "page", remove=["a/1"])
    assert held(tmp_path) == {"b": b"typed", "c": b"4", "mine": b"mine"}
    assert not (tmp_path / "a").exists() and Output(tmp_path).files("page") == {"b", "c"}


def test_a_full_disk_leaves_the_old_files(tmp_path):
    def full(path):
        raise OSError(errno.ENOSPC, "full")

    Output(tmp_path).write({"a": b"1", "b": b"1"})
    with pytest.raises(OSError):
        Output(tmp_path).write({"a": full, "b": b"2"})
    assert held(tmp_path) == {"a": b"1", "b": b"1"}


def test_a_ledger_that_was_cut_short_still_knows_its_files_and_stays_small(tmp_path):
    for number in range(80):
        Output(tmp_path).write({"a": bytes([number])})
    ledger = tmp_path / LEDGER
    assert ledger.read_bytes().count(b"\n") < 110
    ledger.write_bytes(ledger.read_bytes()[:-9])
    Output(tmp_path).write({"a": b"new"})
    assert not Output(tmp_path).was_deleted("a")
    (tmp_path / "a").unlink()
    assert Output(tmp_path).was_deleted("a")


@pytest.mark.parametrize("swaps", [True, False])
def test_a_whole_output_is_replaced_around_the_users_files(tmp_path, monkeypatch, swaps):
    if not swaps:
        monkeypatch.setattr(outputs, "swap", lambda *_: False)
    out = tmp_path / "out"
    Output(out).write({"ann/1": b"1", "bob/1": b"1"})
    (out / "ann/notes").write_bytes(b"mine")
    (out / "empty").mkdir()
    out.chmod(0o750)
    with Output(out).replacing_all() as draft:
        draft.path("card").write_bytes(b"2")
    assert held(out) == {"ann/notes": b"mine", "card": b"2"}
    assert sorted(path.name for path in out.iterdir()) == [LEDGER, "ann", "card", "empty"]
    assert list(tmp_path.iterdir()) == [out] and Output(out).files() == {"card"}
    assert stat.S_IMODE(out.stat().st_mode) == 0o750


@pytest.mark.parametrize("fault", ["kill", "full disk"])
@pytest.mark.parametrize("way", ["swap", "move", "write"])
def test_a_fault_at_any_step_mixes_nothing_and_the_next_run_finishes(tmp_path, way, fault):
    old, new = {"a/1": b"1", "b/1": b"1", "card": b"1"}, {"a/1": b"2", "c/1": b"2", "card": b"2"}

    def replace(out):
        if way == "write":
            return Output(out).write(new, remove=["b/1"])
        with Output(out).replacing_all() as draft:
            draft.write(new)

    for stop in range(999):
        Output(out := tmp_path / str(stop)).write(old)
        (out / "a/mine").write_bytes(b"mine")
        with failing_at(stop, fault, swaps=way == "swap") as steps:
            replace(out)
        left = held(out)
        assert left.pop("a/mine") == b"mine"
        if way == "swap":
            assert left in (old, new)
        elif way == "move":
            assert left.items() <= old.items() or left.items() <= new.items()
        assert not any(map(Output(out).was_deleted, old | new))
        replace(out)
        assert held(out) == new | {"a/mine": b"mine"}
        if len(steps) <= stop:
            break
    assert 10 < stop < 998


def test_a_file_may_be_respelt_where_the_disk_ignores_case(tmp_path):
    out = tmp_path / "out"
    Output(out).write({"ann/1": b"old"})
    (out / "Ann").symlink_to("ann")  # As on such a disk, both spellings lead to the one file.
    assert Output(out).objection("Ann/1")
    assert Output(out)._unless_respelt({"Ann/1", "Bob/1"}, {"ann/1"}) == {"Bob/1"}


def test_a_lone_file_of_an_earlier_release_counts_as_ours_once(tmp_path):
    path, earlier = tmp_path / "report.html", lambda content: content.startswith(b"facelib")
    path.write_bytes(b"my thesis")
    with pytest.raises(InputError, match="not written by facelib"):
        write_file(path, b"facelib 2", earlier=earlier)
    path.write_bytes(b"facelib 1")
    write_file(path, b"facelib 2", earlier=earlier)
    path.write_bytes(b"facelib 2, with notes")
    with pytest.raises(InputError, match="has been changed"):
        write_file(path, b"facelib 3", earlier=earlier)


def test_permissions_are_private_or_stay_as_the_user_set_them(tmp_path):
    Output(tmp_path).write({"secret": b"", "table": b""}, private=["secret"])
    (tmp_path / "table").chmod(0o640)
    Output(tmp_path).write({"table": b"2"})
    modes = [stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("secret", "table")]
    assert modes == [0o600, 0o640]


def test_a_deleted_photo_is_told_from_one_out_of_reach(tmp_path):
    root = tmp_path / "photos"
    Output(root).write({"ann/1.jpg": b""})
    (root / "bob").symlink_to(tmp_path / "drive")
    (root / "mount").mkdir()
    assert not any(obstacle(root / file, root) for file in ("ann/1.jpg", "ann/2.jpg", "di/1.jpg"))
    assert "leads nowhere" in obstacle(root / "bob/1.jpg", root)
    assert "is empty" in obstacle(root / "mount/cy/1.jpg", root)
    assert "is missing" in obstacle(tmp_path / "drive/cy/1.jpg", root)


def test_a_shared_path_does_not_say_where_it_was():
    for path in ("/home/me/1.jpg", r"C:\Users\me\1.jpg", "file:///home/me/1.jpg", "../me/1.jpg"):
        assert shared_path(path) == "1.jpg"
    for text in ("ann/1.jpg", "https://example.org/1.jpg", "File:Ann.jpg", ""):
        assert shared_path(text) == text
