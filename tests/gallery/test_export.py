"""The choice, the split and the pairs, on made-up tables of faces."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facelib.errors import InputError
from facelib.gallery.export.choose import CONTESTED, Choice, choose_faces, settled_faces
from facelib.gallery.export.layout import file_names, pairs_text
from facelib.gallery.export.split import RECORD, divide
from facelib.gallery.export.together import event_limit, face_keys, near_share, units
from facelib.search.features import unit_rows

FACES = pd.DataFrame(
    [
        ("Ada", 30, 0.99, 7, 0.2, -50.0, 0.95),
        ("Ada", 80, 0.95, 7, 0.6, 10.0, 0.9),
        ("Bob", 20, 0.99, 7, np.nan, 30.0, 0.8),
        ("Ada", 50, 0.60, -1, 0.5, 31.0, 0.9),
        ("Ada", 50, 0.99, -1, 0.4, -30.0, 0.7),
    ],
    columns=["name", "size", "confidence", "duplicate_group", "sharpness", "yaw", "detector_score"],
).assign(photo=list("abcde"), sha256=list("abcde"), doubtful=lambda f: f["confidence"] < 0.9)


def chosen(shared=((), ()), faces=FACES, **options):
    choose_faces(choice := Choice(faces), {"seed": 0} | options, shared)
    assert len(choice.faces) + sum(choice.left_out.values()) == len(faces)
    return choice.faces.index.tolist()


def test_each_filter():
    assert chosen() == [0, 1, 2, 3, 4]
    assert chosen(min_confidence=0.95) == [0, 1, 2, 4]
    assert chosen(min_size=50) == [1, 3, 4]
    assert chosen(min_sharpness=0.4) == [1, 3, 4]
    assert chosen(max_yaw=30) == [1, 2, 4]
    assert chosen(min_detector_score=0.9) == [0, 1, 3]
    assert chosen(no_duplicates=True) == [1, 2, 3, 4]
    assert chosen(min_per_name=4) == [0, 1, 3, 4]
    assert chosen(shared=({"Bob"}, {"a"})) == [1, 3, 4]


def test_a_copy_stands_in_for_a_larger_one_that_is_filtered_out():
    assert chosen(min_confidence=0.99, no_duplicates=True) == [0, 2, 4]


def test_a_name_is_counted_after_the_filters_and_an_empty_export_says_why():
    with pytest.raises(InputError, match="larger copy is kept: 1; `min_per_name=4`: 4"):
        chosen(no_duplicates=True, min_per_name=4)
    with pytest.raises(InputError, match="`max_yaw` cannot be used"):
        chosen(faces=FACES.assign(yaw=np.nan), max_yaw=30)


def test_a_name_that_loses_its_last_face_is_recorded():
    choose_faces(choice := Choice(FACES), {"min_size": 40}, ((), ()))
    assert choice.names_left_out == {"Bob": "`min_size=40`"}


def test_a_picture_has_one_label_and_a_contested_name_waits():
    faces = FACES.assign(x=0, y=0, w=9, h=9, corrected=False)
    findings = pd.DataFrame({"kind": ["second_look", "two_people"], "name": ["Bob", "Ada"]})
    assert settled_faces(faces, findings[:1], faces["name"]).faces.index.tolist() == [0, 1, 3, 4]
    faces.loc[[2, 4], "corrected"] = True
    assert settled_faces(faces, findings[:1], faces["name"]).faces.index.tolist() == [2, 3, 4]
    choice = settled_faces(faces, findings, faces["name"])
    assert choice.faces.index.tolist() == [2, 4] and choice.left_out == {CONTESTED: 3}
    assert settled_faces(faces[2:3], findings, faces["name"]).names_left_out == {"Ada": CONTESTED}


def test_the_cap_drops_copies_first_then_doubtful_faces_then_by_lot():
    assert chosen(max_per_name=3) == [1, 2, 3, 4]
    assert {tuple(chosen(max_per_name=2, seed=seed)) for seed in range(9)} == {(1, 2, 4)}
    assert {tuple(chosen(max_per_name=1, seed=seed)) for seed in range(9)} == {(1, 2), (2, 4)}


def crawl(seed, names=8, faces=400, shared=0.1):
    """Some faces lie in an earlier face's photo, and some are copies of an earlier face."""
    rng = np.random.default_rng(seed)
    rows = []
    for row in range(faces):
        name, photo, group = f"Person {rng.integers(names)}", f"{seed}-{row}", -1
        earlier, luck = rows[rng.integers(row)] if row else None, rng.random()
        if earlier and luck < shared:
            photo = earlier[1]
        elif earlier and luck < 2 * shared:
            group = earlier[2] = max(earlier[2], 0) or row
            name = earlier[0] if rng.random() < 0.9 else name
        rows.append([name, photo, group])
    table = pd.DataFrame(rows, columns=["name", "sha256", "duplicate_group"])
    return table.assign(
        photo=table["sha256"], width=99, height=99, size=50, x=0, y=table.index, thumbnail_hash=""
    )


def grouped(faces):
    """With no two faces alike."""
    Z = unit_rows(np.random.default_rng(0).normal(size=(faces.index.max() + 1, 16)).astype("f4"))
    who = face_keys(faces).groupby(faces["name"]).transform("min")
    return faces.assign(unit=units(faces, Z, 1.0, 0.3), who=who)


def divided(faces, out, share=0.3, by="name", seed=0, keep=False, chosen=slice(None)):
    named = grouped(faces)
    options = {"split": share, "split_by": by, "seed": seed, "min_per_name": None}
    record = divide(choice := Choice(named[chosen]), named, options, out)
    if keep:
        (out / RECORD).write_text(record)
    return choice


@settings(max_examples=15)
@given(st.integers(0, 999), st.floats(0.2, 0.8), st.sampled_from(["name", "people"]))
def test_nothing_crosses_a_split(tmp_path_factory, seed, share, by):
    faces = crawl(seed)
    choice = divided(faces, tmp_path_factory.getbasetemp(), share, by, seed)
    train, test = (choice.faces[choice.faces["split"] == side] for side in ("train", "test"))
    assert not set(train["sha256"]) & set(test["sha256"])
    assert set(train["duplicate_group"]) & set(test["duplicate_group"]) <= {-1}
    assert len(train) + len(test) + sum(choice.left_out.values()) == len(faces)
    if by == "name":
        counts = faces["name"].value_counts()
        assert not choice.left_out
        assert (test["name"].value_counts() - share * counts).abs().max(skipna=False) <= 3
    else:
        assert not set(train["name"]) & set(test["name"])
        assert test["name"].nunique() == round(8 * share)
        assert 0 < len(faces) - len(choice.faces) < 0.25 * len(faces)


def test_a_split_depends_on_the_seed_and_not_on_the_order(tmp_path):
    faces = crawl(0)
    first = divided(faces, tmp_path).faces["split"]
    assert divided(faces[::-1], tmp_path).faces["split"].sort_index().equals(first)
    assert (divided(faces, tmp_path, seed=1).faces["split"] != first).mean() > 0.3


@pytest.mark.parametrize("share", [0.05, 0.95])
def test_small_names_get_both_sides_and_a_single_picture_neither(tmp_path, share):
    faces = crawl(0, faces=13, shared=0).assign(
        name=list("abb" + "c" * 10), duplicate_group=[-1] * 3 + [0] * 5 + [1] * 5
    )
    sides = divided(faces, tmp_path, share).faces.groupby("name")["split"].agg(set).to_dict()
    assert sides == {"b": {"train", "test"}, "c": {"train", "test"}}
    with pytest.raises(InputError, match="one side empty"):
        divided(faces[:2], tmp_path, share)


def test_added_photos_move_few_faces_and_none_in_the_same_folder(tmp_path):
    old = crawl(0)
    both = pd.concat([old, crawl(1, faces=80, shared=0)], ignore_index=True)
    before = divided(old, tmp_path, keep=True).faces["split"]
    afresh = divided(both, tmp_path / "elsewhere").faces["split"]
    again = divided(both, tmp_path).faces["split"]
    assert 0 < (afresh[:400] != before).sum() < 25
    assert again[:400].equals(before)
    assert (again == "test").mean() == pytest.approx(0.3, abs=0.02)
    assert (divided(both, tmp_path, share=0.6).faces["split"] == "test").mean() > 0.55


def test_added_people_move_nobody_in_the_same_folder(tmp_path):
    faces = crawl(0, names=40, shared=0)
    old = faces[faces["name"] < "Person 25"]
    before = divided(old, tmp_path, by="people", keep=True).faces["split"]
    after = divided(faces, tmp_path, by="people").faces
    assert after["split"][old.index].equals(before)
    assert after["name"][after["split"] == "test"].nunique() == 12


def test_a_new_copy_that_links_the_sides_sends_both_to_train(tmp_path):
    faces = crawl(0, names=1, faces=10, shared=0)
    before = divided(faces, tmp_path, keep=True).faces["split"]
    linked = before.drop_duplicates().index
    faces.loc[linked, "duplicate_group"] = 0
    assert set(divided(faces, tmp_path).faces["split"][linked]) == {"train"}
    faces.loc[before.index[before == "test"], "duplicate_group"] = 0
    assert divided(faces, tmp_path).faces["split"].tolist().count("test") == 1
    (tmp_path / RECORD).write_text("[")
    with pytest.raises(InputError, match="damaged; delete it"):
        divided(faces, tmp_path)


def test_larger_copies_and_new_names_move_nothing(tmp_path):
    faces = crawl(0, shared=0).assign(duplicate_group=np.arange(400))
    larger = faces.assign(sha256="copy" + faces["sha256"], width=200)
    both = pd.concat([faces, larger], ignore_index=True)
    both["name"] = both["name"].str.replace(r"\d", lambda n: str(7 - int(n[0])), regex=True)
    for by in ("name", "people"):
        before = divided(faces, tmp_path, by=by, keep=True).faces["split"]
        after = divided(both, tmp_path, by=by, chosen=slice(400, None)).faces["split"]
        assert after.tolist() == before.tolist()
    assert divided(both[:400], tmp_path / "new", by="people").faces["split"].equals(before)


def with_events(seed, names, photos, sizes):
    """Faces of one person have a cosine near 0.6, and those of one event near 0.9."""
    rng = np.random.default_rng(seed)
    event = np.repeat(np.arange(names * photos), rng.choice(sizes, names * photos))
    people, events = rng.normal(size=(names, 128)), rng.normal(size=(names * photos, 128))
    X = 0.6**0.5 * people[event // photos] + 0.3**0.5 * events[event]
    X += 0.1**0.5 * rng.normal(size=X.shape)
    faces = crawl(seed, faces=len(X), shared=0).assign(name=(event // photos).astype(str))
    return faces.assign(event=event), unit_rows(X.astype("f4"))


@pytest.mark.parametrize("sizes", [(1, 1, 1, 2, 5), (1,) * 9 + (30,)])
def test_an_event_stays_on_one_side_and_the_share_holds(tmp_path, sizes):
    faces, Z = with_events(0, 12, 40, sizes)
    options = {"split": 0.3, "split_by": "name", "seed": 0}
    named = faces.assign(unit=units(faces, Z, limit := event_limit(faces, Z, ""), 0.3))
    assert (named.groupby("event")["unit"].nunique() == 1).all()
    divide(choice := Choice(named), named, options, tmp_path)
    test = (choice.faces["split"] == "test").to_numpy()
    assert 0.25 <= test.mean() <= 0.35 and (Z[test] @ Z[~test].T).max() < 0.85
    assert near_share(choice.faces, Z, limit, "sface") == (0.85, 0)
    naive = faces.assign(split=np.where(test := faces.index % 3 == 0, "test", "train"))
    leaked = ((Z[test] @ Z[~test].T).max(axis=1) >= 0.85).mean()
    assert near_share(naive, Z, limit, "sface")[1] == pytest.approx(leaked) and leaked > 0.4


def test_a_chain_of_likenesses_is_cut_but_one_long_event_is_not():
    faces = crawl(0, names=1, faces=20, shared=0)
    for step, parts in ((0.15, 2), (0.01, 1)):
        angles = step * np.arange(20)
        Z = np.column_stack([np.cos(angles), np.sin(angles)]).astype("f4")
        assert units(faces, Z, 0.95, 0.3).nunique() == parts


def numbered(faces):
    faces = grouped(faces)
    return faces.assign(file=file_names(faces, "crops", numbered=True))


def test_pairs_are_in_lfws_format_and_never_show_one_picture(tmp_path):
    faces = numbered(divided(crawl(0, names=50, faces=1500), tmp_path).faces)
    header, *lines = (line.split() for line in pairs_text(faces, 600, 0).splitlines())
    assert header == ["10", "30"] and len({tuple(line) for line in lines}) == 600
    for _, files in faces.groupby(["split", "name"])["file"]:
        assert sorted(files.str[-8:-4].astype(int)) == list(range(1, len(files) + 1))
    by_file, folds = faces.set_index("file"), [set() for _ in range(10)]
    for number, cells in enumerate(lines):
        matched = number % 60 < 30
        a, i, b, j = (cells[0], cells[1], cells[0], cells[2]) if matched else cells
        one, other = (by_file.loc[f"test/{n}/{n}_{int(k):04}.jpg"] for n, k in ((a, i), (b, j)))
        assert (one["name"] == other["name"]) == matched
        assert one["sha256"] != other["sha256"]
        assert one["duplicate_group"] == -1 or one["duplicate_group"] != other["duplicate_group"]
        folds[number // 60] |= {a, b}
    assert not any(one & other for one, other in combinations(folds, 2))


def test_two_names_of_one_person_are_never_paired_as_different():
    faces = numbered(crawl(0, faces=9, shared=0).assign(name=list("aaaabbccc")))
    faces["who"] = faces["name"].replace("b", "a")
    assert "b" not in pairs_text(faces, 6, 0)


def test_a_filtered_face_still_makes_its_photo_straddle_and_names_are_counted_again(tmp_path):
    named = crawl(0, faces=9, shared=0).assign(name=list("aaabbbbcc"), sha256=list("123145678"))
    named = grouped(named)
    (tmp_path / RECORD).write_text(
        '{"options": [0.3, "people", 0], "in_test": {"a": false, "b": true, "c": false}}'
    )
    choice = Choice(named.drop(3))
    options = {"split": 0.3, "split_by": "people", "seed": 0, "min_per_name": 2}
    divide(choice, named, options, tmp_path)
    assert choice.faces.index.tolist() == [1, 2, 4, 5, 6, 7, 8]
    divide(choice := Choice(named.drop([2, 3])), named, options, tmp_path)
    assert choice.faces.index.tolist() == [4, 5, 6, 7, 8]


def test_smaller_copies_move_nothing_even_in_a_new_folder():
    faces = crawl(0, shared=0).assign(duplicate_group=np.arange(400))
    both = pd.concat([faces, faces.assign(sha256="copy" + faces["sha256"], width=50)])
    assert grouped(both.reset_index())["unit"].tolist() == faces["sha256"].tolist() * 2


def test_a_photo_that_was_left_out_for_a_while_returns_to_its_side(tmp_path):
    faces = crawl(0)
    before = divided(faces, tmp_path, keep=True).faces["split"]
    more = pd.concat([faces, crawl(1, faces=200, shared=0)], ignore_index=True)
    divided(more[100:], tmp_path, keep=True)
    assert divided(more, tmp_path).faces["split"][:400].equals(before)


def test_names_that_a_file_system_would_confuse_get_folders_of_their_own():
    faces = crawl(0, faces=4).assign(name=["Ada", "ada", "a/b", "a:b"], x=0, y=0)
    homes = [file.split("/")[0] for file in file_names(faces, "crops", numbered=False)]
    assert homes == ["Ada", "ada_2", "a_b", "a_b_2"]
