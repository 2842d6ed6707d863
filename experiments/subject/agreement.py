"""How far the name rule agrees with BERT on real captions. It needs the ``ner`` extra.

python -m experiments.subject.agreement > reports/name_agreement.md
"""

import time
from collections.abc import Iterator

import pandas as pd

from experiments.datasets import local_set
from facelib.biography.caption import Caption, read_caption
from facelib.biography.labels import read_labels
from facelib.biography.names import BERT, RECOGNISERS, Subject, words
from facelib.biography.pages.local import read_page, read_saved_page
from facelib.biography.pages.page import Page, PageImage


def real_captions() -> Iterator[tuple[str, Page, PageImage]]:
    """Each distinct caption, and whether its subject has a labelled page."""
    root = local_set("wikipedia")
    labelled = set(read_labels(root / "labels.csv").page)
    pages = [read_page(path) for path in sorted(root.glob("pages/*/page.json"))]
    known = {page.title for page in pages if page.name in labelled}
    saved = sorted(
        [*root.glob("html/*.html"), *root.glob("saved/*/*.html"), *root.glob("saved/*/A/*")]
    )
    seen = {""}
    for page in [*map(read_saved_page, saved), *pages]:
        for image in page.images:
            if image.caption not in seen:
                seen.add(image.caption)
                yield "labelled people" if page.title in known else "other people", page, image


def compare(rule: Caption, bert: Caption) -> dict[str, int]:
    """Two names match if they share a word."""
    ours, theirs = ([set(words(m.text)) for m in found.mentions] for found in (rule, bert))
    flags = [
        {
            "psNameInCaption": any(mention.shares_name for mention in caption.mentions),
            "secondNameInCaption": any(not mention.is_subject for mention in caption.mentions),
            "captionShowsSubject": caption.shows_subject,
            "captionShowsOnlyOthers": caption.shows_only_others,
        }
        for caption in (rule, bert)
    ]
    return {
        "captions": 1,
        "names by the rule": len(ours),
        "... that BERT also finds": sum(any(a & b for b in theirs) for a in ours),
        "names by BERT": len(theirs),
        "... that the rule also finds": sum(any(a & b for a in ours) for b in theirs),
        **{f"captions that agree on {name}": flags[0][name] == flags[1][name] for name in flags[0]},
    }


def main() -> None:
    rows, seconds = [], dict.fromkeys(RECOGNISERS, 0.0)
    RECOGNISERS["bert"]("Load the model.", Subject.called(""), ())
    for part, page, image in real_captions():
        found, person = {}, page.person
        subject = Subject.called(page.title, person.other_names, person.description)
        for name, recognise in RECOGNISERS.items():
            began = time.process_time()
            found[name] = read_caption(image.caption, subject, image.links, recognise)
            seconds[name] += time.process_time() - began
        rows.append({"part": part, **compare(found["rule"], found["bert"])})
    table = pd.DataFrame(rows).groupby("part").sum().T
    table["all"] = table.sum(axis=1)
    cells = table.astype(str)
    whole = "captions"
    for name in table.index:
        if name.startswith(("...", "captions that")):
            base = table.loc[whole if name.startswith("...") else "captions"]
            cells.loc[name] += (table.loc[name] / base).map(" ({:.1%})".format)
        whole = name
    print(
        f"# The name rule against `{BERT}`\n\n"
        "Written by `python -m experiments.subject.agreement`, from the distinct captions\n"
        "of the real Wikipedia pages. The rule was written with the labelled people's captions in\n"
        "view. BERT errs too, so this is agreement, not accuracy.\n\n"
        f"{cells.to_markdown()}\n\n"
        f"BERT took {seconds['bert'] / seconds['rule']:.0f} times the rule's processor time."
    )


if __name__ == "__main__":
    main()
