import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.spelling import name_key, usual_spellings


@pytest.mark.parametrize(
    "typed", ["Jose\u0301 O'Neill", "JOSÉ O’NEILL", "José_O'Neill", " José\u00a0 O'Neill\u200e\0"]
)
def test_the_commonest_spelling_stands_for_all(typed):
    assert usual_spellings([typed, "José O'Neill", "José O'Neill"])[typed] == "José O'Neill"


def test_different_names_stay_apart():
    names = ["René", "Rene", "01", "1", "_", ""]
    assert len({name_key(name) for name in names}) == len(names)


@given(st.lists(st.text("aA_ é")))
def test_the_order_of_the_names_does_not_matter(names):
    assert usual_spellings(names) == usual_spellings(names[::-1])
