from experiments.datasets import lfw_pairs
from facelib.faces.photo import read_photo


def test_every_orl_photo_is_repaired(orl):
    assert (len(orl), len(set(orl.names))) == (398, 40)
    for path in orl.paths:
        assert path.stat().st_size == len("P5 92 112 255 ") + 92 * 112
        assert read_photo(path).shape == (112, 92, 3)


def test_the_official_pairs_point_at_the_right_photos(lfw):
    pairs = lfw_pairs()
    assert (len(lfw), len(set(lfw.names))) == (13_233, 5_749)
    assert ((lfw.names[pairs["first"]] == lfw.names[pairs["second"]]) == pairs["same"]).all()
    assert pairs.groupby(["fold", "same"]).size().tolist() == [300] * 20
