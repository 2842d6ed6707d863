import pytest

from facelib.biography.pages.person import read_person
from facelib.wikimedia.text import parse_html


def article(rows=(), categories=(), lead="<b>Ann Lee</b> is a singer."):
    infobox = "".join(f"<tr><th>{label}<td>{value}" for label, value in rows)
    listed = "".join(f"<li>{name}" for name in categories)
    return parse_html(
        f'<html lang="en"><table class="infobox">{infobox}</table><p>{lead}</p>'
        f"<div id=catlinks><ul>{listed}</ul></div>"
    )


BORN = ("Born", "3 May 1980")


@pytest.mark.parametrize(
    ("document", "biography", "living"),
    [
        (article([BORN]), True, True),
        (article([("Born", "1850")]), True, False),
        (article([BORN, ("Died", "2020")]), True, False),
        (article(categories=["1980 births", "Living people"]), True, True),
        (article([BORN], ["1980 births", "2020 deaths"]), True, False),
        (article(), None, False),
        (article([BORN, BORN]), False, False),
        (article([BORN, ("First appearance", "1990")]), False, False),
        (article([("Members", "Ann")]), False, False),
        (article([BORN], lead="<b>The Lees</b> (born 1980) are twins."), False, False),
        (article(categories=["1980 births", "Musical duos"]), False, False),
        (article(lead="<b>Ann Lee</b> is an Irish rock band formed in Cork."), False, False),
        (article([BORN], lead="<b>Ann Lee</b> is a fictional spy."), False, False),
        (article([BORN], lead="<b>Ann Lee</b> is a member of the band formed by Bo."), True, True),
        (article([BORN], lead="<b>Ann Lee</b> is an Irish film, stage and TV actor."), True, True),
        (article(categories=["Cities in Peru"]), False, False),
        (article(lead="<b>Ann Lee</b> may refer to:"), False, False),
    ],
)
def test_what_an_article_says_of_its_subject(document, biography, living):
    person = read_person(document, "Ann Lee")
    assert (person.is_biography, person.living) == (biography, living)


@pytest.mark.parametrize(
    "title", ["Early life of Ann Lee", "Murder of Ann Lee", "List of mayors", "Ann and Bo Lee"]
)
def test_titles_of_no_person(title):
    assert read_person(article([BORN]), title).is_biography is False


@pytest.mark.parametrize("title", ["Joan of Arc", "Albert of Saxe-Coburg and Gotha", "Bell hooks"])
def test_titles_of_people(title):
    assert read_person(article([BORN]), title).is_biography


def test_other_names_come_from_the_lead_and_the_infobox():
    rows = [("Born", "Ann Mae Ray<br>3 May 1980<br>Lima"), ("Nickname(s)", "Ace, Red (1990s)")]
    lead = 'Commander <b>Ann Lee</b> (née Jones; born May 3, 1980), known as "Sky", is a pilot.'
    person = read_person(article(rows, lead=lead), "Ann Lee")
    assert set(person.other_names) == {"Ann Lee", "Jones", "Sky", "Ann Mae Ray", "Ace", "Red"}
    assert {"Commander", "pilot"} <= set(person.description.split())
