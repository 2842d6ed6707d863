"""Appendix I's word lists, extracted from labelled pages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from facelib.biography.features import Words
from facelib.biography.labels import SUBJECT, UNKNOWN, LabelledPage
from facelib.biography.vocabulary import NEGATIVE

_LIST_LENGTH = 25


def learn_words(pages: Sequence[LabelledPage], start: Words) -> Words:
    """Add the positive, left and right words of these pages to ``start``."""
    positive, left, right = [], [], []
    for page in pages:
        faces = page.faces
        showing = set(faces.image[page.labels == SUBJECT].tolist())
        for image in set(faces.image[page.labels != UNKNOWN].tolist()):
            caption, shows = faces.captions[image], image in showing
            named = [mention for mention in caption.mentions if mention.shares_name]
            positive.append((page.person, shows, caption.words - ENGLISH_STOP_WORDS - NEGATIVE))
            left += [(page.person, shows, frozenset(mention.left)) for mention in named]
            right += [(page.person, shows, frozenset(mention.right)) for mention in named]
    return Words(
        start.positive | _telling(positive),
        start.left | _telling(left),
        start.right | _telling(right),
    )


def _telling(uses: Iterable[tuple[str, bool, frozenset[str]]]) -> frozenset[str]:
    """The words beside most people's subject faces, unless commoner beside other faces."""
    people, counts = defaultdict(set), Counter[tuple[str, bool]]()
    shown = total = 0
    for person, shows, tokens in uses:
        shown, total = shown + shows, total + 1
        for token in tokens:
            counts[token, shows] += 1
            if shows:
                people[token].add(person)
    fit_to_list = [
        token
        for token in people
        if len(people[token]) > 1
        and counts[token, True] * (total - shown) >= counts[token, False] * shown
    ]
    return frozenset(sorted(fit_to_list, key=lambda t: (-len(people[t]), t))[:_LIST_LENGTH])
