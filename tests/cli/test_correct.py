import io

import pandas as pd


def table(printed, *columns):
    return pd.read_csv(io.StringIO(printed.out), keep_default_na=False)[[*columns]].values.tolist()


def test_correct_merge_list_and_withdraw(sface, gallery, facelib, tmp_path):
    before = (gallery / "faces.csv").read_bytes()
    said = facelib("correct", gallery, "--photo", "Ada/stranger.pgm", "--name", "Cy")
    assert table(said, "photo", "was", "name") == [["Ada/stranger.pgm", "", "Cy"]]
    assert facelib("changes", gallery).out == said.out
    assert len(table(facelib("correct", gallery, "--merge", "ada", "--name", "Eve"), "was")) == 6
    listed = facelib("corrections", gallery)
    assert table(listed, "action", "old_name", "name") == [
        ["name", "", "Cy"],
        ["merge", "Ada", "Eve"],
    ]
    corrected = (gallery / "faces.csv").read_bytes()

    (file := tmp_path / "c.csv").write_text(listed.out, encoding="utf-8")
    assert len(table(facelib("withdraw", gallery, "--corrections", file), "was")) == 7
    assert (gallery / "faces.csv").read_bytes() == before
    facelib("correct", gallery, "--corrections", file)
    assert (gallery / "faces.csv").read_bytes() == corrected
    facelib("withdraw", gallery, "--merge", "Ada")
    facelib("withdraw", gallery, "--photo", "Ada/stranger.pgm")
    assert (gallery / "faces.csv").read_bytes() == before


def test_errors_speak_of_flags(gallery, photos, facelib):
    for arguments, words in [
        (["correct", gallery, "--photo", "Ada/01.pgm"], "--name"),
        (
            ["correct", gallery, "--photo", "Ada/01.pgm", "--box", "1,2,3,4", "--name", ""],
            "--box: ",
        ),
        (["correct", gallery, "--merge", "Ada", "--name", "Eve", "--owner"], "--owner is said"),
        (["changes", photos], "`facelib clean` makes one"),
        (["name", gallery, photos, "--top", "0"], "--top must be"),
        (["clean", photos, "--out", gallery, "--features", "arcface"], "--features must be "),
    ]:
        assert words in facelib(*arguments, code=2).err
