import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.biography.caption import read_caption
from facelib.biography.names import by_bert, by_rule
from facelib.biography.pages.page import Link

TITLE = "Marie Curie (physicist)"


def names(caption, recognise=by_rule, links=()):
    return [caption[start:end] for start, end in recognise(caption, TITLE, links)]


@pytest.mark.parametrize(
    ("caption", "expected"),
    [
        ("Curie with President Warren G. Harding in Washington", ["Curie", "Warren G. Harding"]),
        ("Pierre and Marie Curie at the Sorbonne", ["Pierre", "Marie Curie"]),
        ("In 1911, Curie met Hugo de Vries", ["Curie", "Hugo de Vries"]),
        ("Curie's daughter Irène", ["Curie", "Irène"]),
        ("The Curie Museum in Le Marais, Grand Paris", []),
        ("At the 1927 Solvay Conference", []),
        ("", []),
    ],
)
def test_the_rule_finds_people_and_leaves_places(caption, expected):
    assert names(caption) == expected


def test_links_tell_a_surname_from_a_place():
    caption = "Langevin visits Buenos Aires"
    links = [Link("Langevin", "Paul Langevin"), Link("Buenos Aires", "Buenos Aires, Argentina")]
    assert names(caption) == ["Buenos Aires"]
    assert names(caption, links=links) == ["Langevin"]


def test_bert_finds_people():
    pytest.importorskip("transformers", reason="needs the ner extra")
    from facelib.errors import Unavailable

    try:
        found = names("Marie Curie and Paul Langevin in Paris", by_bert)
    except Unavailable:
        pytest.skip("needs dslim/bert-base-NER in the Hugging Face cache")
    assert found == ["Marie Curie", "Paul Langevin"]


@pytest.mark.parametrize(
    ("caption", "shows"),
    [
        ("Curie in 1903", "subject"),
        ("Marie Skłodowska-Curie", "subject"),
        ("M. Curie lecturing", "subject"),
        ("Madame Curie and her husband", "subject"),
        ("Curie's official portrait", "subject"),
        ("Pierre Curie in 1903", "others"),
        ("Curie's father", "others"),
        ("Ève, the daughter of Marie Curie", "others"),
        ("Her mother", "others"),
        ("Marie Curie Jr.", "others"),
        ("Henri Becquerel, holding a letter from Curie", "others"),
        ("Portrait by Henri Manuel", ""),
        ("With her husband in 1895", ""),
        ("With Henri Becquerel in 1903", ""),
        ("Receiving a medal from President Warren Harding", ""),
        ("In the laboratory", ""),
    ],
)
def test_whom_a_caption_pictures(caption, shows):
    read = read_caption(caption, TITLE)
    assert (read.shows_subject, read.shows_only_others) == (shows == "subject", shows == "others")


@pytest.mark.parametrize(
    ("title", "caption"),
    [
        ("Xi Jinping", "Xi in 2020"),
        ("Martin Luther King Jr.", "King in 1964"),
        ("Elizabeth II", "Queen Elizabeth II in 1959"),
        ("Charles, Prince of Wales", "Prince Charles in 1984"),
        ("Luka Modrić", "Modric in 2018"),
        ("Shaquille O'Neal", "O’Neal in 2009"),
        ("Vincent van Gogh", "Van Gogh in 1886"),
        ("Лев Толстой", "Толстой в 1908 году"),
    ],
)
def test_names_of_many_shapes_are_the_subject(title, caption):
    assert read_caption(caption, title).shows_subject


@pytest.mark.parametrize(
    ("words", "place"),
    [
        (" (left) and", 0),
        (" (far right)", -1),
        (" (seated, second from left)", 1),
        (" (3rd from the right)", -3),
        (", centre, with", 0.5),
        (" is in the center.", 0.5),
        (" on the right", -1),
        (" left Warsaw in 1891", None),
        (" on the left bank", None),
    ],
)
def test_places(words, place):
    assert read_caption(f"Curie{words}", TITLE).mentions[0].place == place


PIECES = ["Curie", "de", "Dr.", "'s", "(left)", "(0th right)", "by", "A", ",", " ", "İ", "ß", "²"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join), st.text(max_size=20))
def test_any_text_can_be_read(text, title):
    caption = read_caption(text, title, [Link(text, title)])
    assert all(mention.text and mention.text in text for mention in caption.mentions)
