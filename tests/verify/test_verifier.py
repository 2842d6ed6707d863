import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.exceptions import NotFittedError

from experiments.verification.benchmark import orl_benchmark
from facelib.errors import InputError
from facelib.faces.photo import read_photo
from facelib.faces.viola_jones import ViolaJones
from facelib.verify.cosines import Pca, Projections
from facelib.verify.csml import Csml
from facelib.verify.photos import LFW_BOX, central_faces
from facelib.verify.threshold import best_threshold
from facelib.verify.verifier import Verifier


@pytest.fixture(scope="module")
def pairs():
    return orl_benchmark().pairs


def test_leaving_a_fold_out_equals_fitting_without_it(pairs):
    outsiders = orl_benchmark().outsiders
    tested, fitted = next(Verifier.paper().leave_one_fold_out(pairs, outsiders))
    alone = Verifier.paper().fit(pairs[pairs.fold > 0], outsiders)
    assert (tested.fold == 0).all()
    np.testing.assert_allclose(
        fitted.decision_function(tested), alone.decision_function(tested), atol=1e-3
    )
    assert fitted.score(tested) > 0.85
    assert fitted.cosines(tested).shape == (120, 19)
    assert fitted.predict(tested[:0]).shape == (0,)


def test_the_paper_s_verifier_learns_from_a_small_table_alone(pairs, tmp_path):
    small = pairs[pairs.fold > 0].groupby("same").sample(20, random_state=0)
    small.to_csv(tmp_path / "pairs.csv")
    assert Verifier.paper().fit(tmp_path / "pairs.csv").score(pairs[pairs.fold == 0]) > 0.75
    tiny = small.groupby("same").head(1).drop(columns="fold")
    assert np.isfinite(Verifier.paper().fit(tiny).decision_function(tiny)).all()
    (tmp_path / "notes.txt").write_text("no photo")
    others = [*small["first"][:5], tmp_path / "notes.txt"]
    assert np.isfinite(Verifier.paper().fit(tiny, others).decision_function(tiny)).all()


def test_sface_judges_the_central_face(sface, pairs, orl_root, tmp_path):
    verifier = Verifier().fit(pairs[pairs.fold == 1])
    row = [read_photo(orl_root / f"{face}.pgm") for face in ("s21/01", "s10/04", "s05/01")]
    Image.fromarray(np.pad(np.hstack(row), [(20,), (20,), (0,)])).save(tmp_path / "three.png")
    Image.new("RGB", (80, 80)).save(tmp_path / "nobody.png")
    others = [orl_root / "s10/01.pgm", orl_root / "s21/01.pgm", tmp_path / "nobody.png"]
    asked = pd.DataFrame({"first": str(tmp_path / "three.png"), "second": others})
    assert verifier.predict(asked).tolist() == [True, False, False]


def test_without_a_face_lfw_s_box_serves(tmp_path):
    Image.new("RGB", (250, 250)).save(tmp_path / "blank.png")
    (face,) = central_faces([tmp_path / "blank.png"], ViolaJones())
    assert face.boxes.tolist() == [list(LFW_BOX)]


def test_the_classifier_s_cosines_come_from_a_metric_that_never_saw_their_labels():
    rng = np.random.default_rng(0)
    X, rows, half = rng.normal(size=(80, 6)), np.arange(80).reshape(40, 2), np.arange(40) < 20
    same, axes = np.arange(40) % 2 == 0, [Pca(np.zeros(6), np.eye(6), np.ones(6))]
    before, after = (
        Projections.fit([X], axes, rows, labels, half, Csml(dimensions=4))[1][:, 2]
        for labels in (same, same ^ half)
    )
    np.testing.assert_array_equal(before[half], after[half])
    assert not np.allclose(before[~half], after[~half])


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_is_as_good_as_any(seed):
    rng = np.random.default_rng(seed)
    same = rng.random(60) < 0.5
    values = (same + rng.normal(size=60)).round(1)
    best = max(np.mean((values > level) == same) for level in values)
    assert np.mean((values > best_threshold(values, same)) == same) == best


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(columns="same"), "column named 'same'"),
        (lambda table: table.assign(same=True), "must hold both"),
        (lambda table: table.assign(same="maybe"), "same is 'maybe'"),
        (lambda table: table.assign(second=None), "second is empty"),
        (lambda table: table.assign(fold=[0, 1, None, 1]), "row 2: fold is empty"),
        (lambda table: table.assign(first="gone.jpg"), r"gone\.jpg: cannot be read"),
        (lambda table: table.to_numpy(), "must be a path or a data frame"),
    ],
)
def test_bad_tables_are_explained(pairs, change, message):
    with pytest.raises(InputError, match=message):
        Verifier.paper().fit(change(pairs.groupby("same").head(2)))


def test_it_must_be_fitted_first(pairs):
    with pytest.raises(NotFittedError):
        Verifier.paper().predict(pairs)
