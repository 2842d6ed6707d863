import io
import shutil

import pandas as pd
import pytest

from facelib.cli.main import main


@pytest.mark.parametrize("rows", [[0], [0, 10, 20], [0, 1, 2, 3]])
def test_a_gallery_too_small_to_show_its_scale_still_turns_strangers_away(
    orl, sface, rows, tmp_path, capsys
):
    for row in rows:
        (tmp_path / "photos" / orl.names[row]).mkdir(parents=True, exist_ok=True)
        shutil.copy(orl.paths[row], tmp_path / "photos" / orl.names[row])
    assert main(["clean", str(tmp_path / "photos"), "--out", str(tmp_path / "gallery")]) == 0
    assert set(pd.read_csv(tmp_path / "gallery/faces.csv")["status"]) == {"kept"}
    assert main(["name", str(tmp_path / "gallery"), str(orl.paths[6]), str(orl.paths[200])]) == 0
    answers = pd.read_csv(io.StringIO(capsys.readouterr().out), keep_default_na=False)
    assert answers["name"].tolist() == ["s01", ""]
