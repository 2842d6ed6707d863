import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiments.parameters import resolve
from facelib.errors import InputError

DEFAULTS = {
    "profile": "full",
    "alpha": 0.3,
    "seed": 0,
    "whiten": True,
    "ks": [5, 10],
    "features": ["gist", "sface"],
    "photos": "",
    "beta": None,
    "repeats": {"full": 10, "sample": 2},
}


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("alpha", "1e-3", 0.001),
        ("alpha", 1, 1.0),
        ("seed", "1e3", 1000),
        ("whiten", "false", False),
        ("whiten", 0, False),
        ("ks", "[5,10]", [5, 10]),
        ("ks", "20, 40", [20, 40]),
        ("ks", 7, [7]),
        ("features", "sface", ["sface"]),
        ("features", "['gist', \"sface\"]", ["gist", "sface"]),
        ("photos", 2024, "2024"),
        ("photos", "a, b", "a, b"),
        ("photos", "null", ""),
        ("beta", "0.5", 0.5),
        ("beta", "null", None),
        ("repeats", "3", 3),
    ],
)
def test_a_value_is_read_as_meant(name, typed, meant):
    assert repr(resolve(DEFAULTS, {name: typed})[name]) == repr(meant)


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("alpha", "0,2"),
        ("alpha", "nan"),
        ("alpha", True),
        ("alpha", [0.1, 0.2]),
        ("seed", 1.5),
        ("whiten", "maybe"),
        ("ks", "[]"),
        ("ks", "[5, ten]"),
        ("profile", "smaple"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, typed):
    with pytest.raises(InputError, match=name):
        resolve(DEFAULTS, {name: typed})


def test_a_misspelt_name_is_refused_with_the_right_one():
    with pytest.raises(InputError, match=r"'alpah'\. Did you mean 'alpha'"):
        resolve(DEFAULTS, {"alpah": 0.2})


def test_the_profile_sets_a_size_unless_the_user_does():
    assert resolve(DEFAULTS, {})["repeats"] == 10
    assert resolve(DEFAULTS, {"profile": "sample"})["repeats"] == 2
    assert resolve(DEFAULTS, {"profile": "sample", "repeats": 10})["repeats"] == 10


@given(
    st.sampled_from(["alpha", "seed", "whiten", "ks", "features", "photos"]),
    st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=4),
)
def test_any_value_gets_the_type_of_the_default_or_a_message(name, typed):
    try:
        assert type(resolve(DEFAULTS, {name: typed})[name]) is type(DEFAULTS[name])
    except InputError as error:
        assert name in str(error)
