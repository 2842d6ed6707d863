import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from experiments.subject.methods import PAPER_GRID, PRIOR
from facelib.biography.cues import Words
from facelib.biography.fit import fit, learn_words, maximum_entropy
from facelib.biography.labels import LabelledPage, label_faces, read_labels
from facelib.biography.model import SHIPPED, SubjectModel, load_model, save_model
from facelib.biography.network import Histograms
from facelib.biography.page_faces import with_faces
from facelib.biography.pages.page import Page, PageImage
from facelib.errors import InputError
from facelib.faces.record import Faces

REUSES_TMP_PATH = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
BOX = np.array([[10, 10, 40, 40]])


def page(title, captions, features=None):
    images = tuple(PageImage(None, "", text, name=f"{i}.jpg") for i, text in enumerate(captions))
    features = np.eye(len(images)) if features is None else features
    return with_faces(Page(title, images, "p"), [Faces(BOX, X=row[None]) for row in features])


def test_maximum_entropy_is_logistic_regression():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5))
    y = (X[:, 0] + rng.normal(size=200) > 0).astype(int)
    peer = LogisticRegression(fit_intercept=False, tol=1e-10).fit(X, y)
    assert maximum_entropy(X, y, np.zeros(5)) == pytest.approx(peer.coef_[0], abs=1e-5)


def test_a_feature_that_never_occurs_keeps_its_prior_and_a_far_prior_converges():
    X, y = np.tile([1.0, 0], (100, 1)), np.arange(100) % 2
    root = brentq(lambda w: 100 / (1 + np.exp(-w)) - 50 + w - 20, -5, 5)
    assert maximum_entropy(X, y, np.array([20.0, -3])) == pytest.approx([root, -3])


def test_words_must_recur_beside_several_people_s_subject_faces():
    pages = [
        LabelledPage(page(f"Ann {name}", captions), np.array([1, 0]))
        for name in ("Alder", "Brandt")
        for captions in [[f"Here {name} sings {name.lower()}song", f"Grave where {name} lies"]]
    ]
    words = learn_words(pages, Words(frozenset()))
    assert (words.positive, words.left, words.right) == ({"sings"}, {"here", ""}, {"sings"})


def test_cross_validation_distrusts_histograms_that_do_not_suit_the_pages():
    rng, labels = np.random.default_rng(0), np.arange(12) % 2
    pages = []
    for person in range(12):
        X = rng.normal(size=(12, 100)) + 0.7 * labels[:, None] * rng.normal(size=100)
        X /= np.linalg.norm(X, axis=1, keepdims=True)
        pages.append(LabelledPage(page(f"P{person}", [""] * 12, X), labels))
    easy = Histograms.of(rng.normal(0.8, 0.05, 3000), rng.normal(0, 0.15, 3000))
    start = SubjectModel("sface", PRIOR, easy)

    def accuracy(model):
        return np.mean([model.answer(p.faces).is_subject == labels for p in pages[8:]])

    assert accuracy(fit(start, pages[:8], PAPER_GRID)) < 0.7
    assert accuracy(fit(start, pages[:8])) > 0.95
    assert fit(start, pages[:1]).histograms is easy


@pytest.mark.parametrize("features", SHIPPED)
def test_a_shipped_model_is_saved_as_it_was_loaded(features, tmp_path):
    model = load_model(SHIPPED[features])
    save_model(model, tmp_path / "model.json")
    assert model.features == features
    assert (tmp_path / "model.json").read_text() == SHIPPED[features].read_text()


JSON = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


@REUSES_TMP_PATH
@given(st.data(), JSON)
def test_a_damaged_model_is_refused_or_works(tmp_path, data, value):
    record = json.loads(SHIPPED["sface"].read_text())
    record[data.draw(st.sampled_from(sorted(record)))] = value
    (tmp_path / "model.json").write_text(json.dumps(record))
    try:
        model = load_model(tmp_path / "model.json")
    except InputError as error:
        assert "model.json" in str(error)
    else:
        assert np.isfinite(model.answer(page("Ann Alder", ["Alder", ""])).scores).all()


def test_labels_match_by_page_image_and_overlap(tmp_path):
    (tmp_path / "labels.csv").write_text(
        "Page;Image;x;y;w;h;Label\np;0.jpg;12;8;36;45;Subject\np;0.jpg;90;90;20;20;subject\n"
        "p;1.jpg;10;10;40;40;other\np;2.jpg;10;10;40;40;unclear\nq;3.jpg;10;10;40;40;other\n"
    )
    faces, labels = page("Ann Alder", [""] * 4), read_labels(tmp_path / "labels.csv")
    labelled = label_faces(faces, labels)
    assert (labelled.labels.tolist(), labelled.missed) == ([1, 0, -1, -1], (1,))
    nobody = replace(page("Ann Alder", []), page=faces.page)
    assert label_faces(nobody, labels).missed == (1, 1, 0)


@pytest.mark.parametrize("row", ["p,a,1,1,9,9,maybe", "p,a,1,,9,9,other", "p,a,1,1,0,9,other"])
def test_a_bad_label_names_its_line(tmp_path, row):
    (tmp_path / "labels.csv").write_text(f"page,image,x,y,w,h,label\n{row}\n")
    with pytest.raises(InputError, match="line 2"):
        read_labels(tmp_path / "labels.csv")


CELLS = st.sampled_from(["p", "0.jpg", "1", "40", "inf", "nan", "1e99", "", "other", '"', "٣"])


@REUSES_TMP_PATH
@given(st.lists(st.lists(CELLS, min_size=6, max_size=8).map(",".join), max_size=3))
def test_any_labels_are_refused_or_used(tmp_path, rows):
    text = "\n".join(["page,image,x,y,w,h,label", *rows])
    (tmp_path / "labels.csv").write_text(text, encoding="utf-8")
    try:
        labels = read_labels(tmp_path / "labels.csv")
    except InputError as error:
        assert "labels.csv" in str(error)
    else:
        assert label_faces(page("Ann Alder", [""]), labels).labels[0] in (-1, 0, 1)
