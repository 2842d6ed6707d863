import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelib.biography.caption import read_caption
from facelib.biography.names import Subject, by_bert, by_rule
from facelib.biography.pages.page import Link

CURIE = Subject.called("Marie Curie (physicist)")
MORTON = Subject.called("Alan Morton")


def names(caption, recognise=by_rule, links=()):
    return [caption[start:end] for start, end in recognise(caption, CURIE, links)]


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
        ("Madame Curie and her husband", ""),
        ("Curie's official portrait", "subject"),
        ("Pierre Curie in 1903", "others"),
        ("Curie's father", "others"),
        ("Marie Curie, Sr.", "others"),
        ("Marie Curie III in 1990", "others"),
        ("Her mother, Marie Curie", "others"),
        ("Curie's late mother Marie Curie in 1860", "others"),
        ("Marie Curie, her mother, in 1860", "others"),
        ("Marie Curie (mother)", "others"),
        ("Pierre Curie with his wife, Marie Curie", "subject"),
        ("Curie, her husband and their daughter", "subject"),
        ("Marie Curie, mother of Irène", "subject"),
        ("President Harding greets the Curies", ""),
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
    read = read_caption(caption, CURIE)
    assert (read.shows_subject, read.shows_only_others) == (shows == "subject", shows == "others")


@pytest.mark.parametrize(
    ("title", "caption"),
    [
        ("Xi Jinping", "Xi in 2020"),
        ("Martin Luther King Jr.", "King in 1964"),
        ("Elizabeth II", "Queen Elizabeth II in 1959"),
        ("Charles, Prince of Wales", "Prince Charles in 1984"),
        ("Søren Løkke", "Soren Lokke"),
        ("Søren Løkke", "Soeren Loekke in 1990"),
        ("Lech Wałęsa", "Lech Walesa"),
        ("Alan Morton, 1st Baron Tilbury", "Lord Tilbury"),
        ("Alan Morton, 3rd Viscount Tilbury", "Viscount Tilbury in 1920"),
        ("Sam Lee Jr.", "Sam Lee, Jr. in 1990"),
        ("Luka Modrić", "Modric in 2018"),
        ("Shaquille O'Neal", "O’Neal in 2009"),
        ("Vincent van Gogh", "Van Gogh in 1886"),
        ("Лев Толстой", "Толстой в 1908 году"),
    ],
)
def test_names_of_many_shapes_are_the_subject(title, caption):
    assert read_caption(caption, Subject.called(title)).shows_subject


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
        (" in 2003 (right) with Jane Doe", -1),
        (" at the White House (left)", 0),
        (" (1903) (left)", 0),
        ("[3] (right)", -1),
        (" in 2003 with her husband (right)", None),
        (" in Paris, and Jane Doe (right)", None),
        (" (center-right)", None),
        (" left Warsaw in 1891", None),
        (" on the left bank", None),
    ],
)
def test_places(words, place):
    assert read_caption(f"Curie{words}", CURIE).mentions[0].place == place


def test_other_names_and_the_page_s_own_ranks_count():
    subject = Subject.called("Betty Carter", ["Lillie Mae Jones", "Bebop"], "a naval commander")
    for caption in ("Lillie Jones in 1940", "Bebop on stage", "Commander Carter"):
        assert read_caption(caption, subject).shows_subject
    assert read_caption("James Jones in 1940", subject).shows_only_others


@pytest.mark.parametrize(
    ("caption", "links", "kept"),
    [
        ("Baroness Morton", [], True),
        ("Wing Commander Morton in 1943", [], True),
        ("Boris Morton", [Link("Boris Morton", "Boris Morton")], False),
        ("Boris Morton, his son", [], False),
        ("Boris Morton and Clara Morton", [], False),
        ("Alan Morton, Sr.", [], False),
        ("Alan Morton Sr.", [], False),
        ("Alan Morton (father)", [], False),
        ("Boris Brandt", [], False),
    ],
)
def test_a_page_s_only_photo_gets_the_benefit_of_the_doubt(caption, links, kept):
    assert read_caption(caption, MORTON, links).shows_only_others
    assert read_caption(caption, MORTON, links, alone=True).shows_only_others != kept


PIECES = ["Curie", "de", "Dr.", "'s", "(left)", "(0th right)", "by", "A", ",", " ", "İ", "ß", "²"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join), st.text(max_size=20))
def test_any_text_can_be_read(text, title):
    caption = read_caption(text, Subject.called(title, [text]), [Link(text, title)], alone=True)
    assert all(mention.text and mention.text in text for mention in caption.mentions)
