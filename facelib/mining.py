"""Hasan and Pal's system (2014): from Wikipedia's biographies to a data set of faces."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from pathlib import Path

from facelib.biography.finder import Finder
from facelib.biography.pages.page import Page, Skipped
from facelib.errors import InputError
from facelib.files import PathLike, sha256_of
from facelib.mined.dataset import MinedDataset
from facelib.mined.harvest import Harvest, harvest, left_out
from facelib.mined.record import Record, is_complete
from facelib.mined.sources import open_source
from facelib.mined.writer import writing_dataset
from facelib.search.features import as_count


def mine(
    source: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    min_size: int = 40,
    living: bool = False,
    limit: int | None = None,
    scheduler: str | None = None,
    features: str | None = None,
    names: str = "rule",
    model: PathLike | None = None,
    contact: str | None = None,
    api_url: str | None = None,
) -> MinedDataset:
    """Mine biographies into a data set of their subjects' faces (Hasan and Pal 2014).

    Parameters
    ----------
    source : path, or one or several pages
        An English Kiwix dump with photos (.zim), or anything that `find_subject` reads.
    out : path
        Receives a folder of crops per person, faces.csv and a card. Calling again resumes the
        run, or opens the data set if it is complete. Another source or other settings are refused.
    min_size : int
        The least width and height of a face, in its photo's pixels. The paper's is 40.
    living : bool
        Keep only living people, as the paper did.
    limit : int
        Stop after this many biographies with a face.
    scheduler : str
        The address of a Dask cluster, to use in place of this machine's cores.
    features, names, model, contact, api_url
        As for `find_subject`.

    Returns
    -------
    MinedDataset
        With `faces`, `statistics`, `skipped`, `pairs(n)` and `sample(n)`.
    """
    as_count(min_size, "`min_size`")
    if limit is not None:
        as_count(limit, "`limit`")
    out, model = Path(out).expanduser(), None if model is None else Path(model).expanduser()
    pages = open_source(source, contact=contact, api_url=api_url)
    settings = {
        "min_size": int(min_size),
        "living": bool(living),
        "limit": limit and int(limit),
        "features": None if model else features or "sface",
        "names": names,
        "model": model and sha256_of(model),
    }
    record = Record(pages.title, pages.identity, settings)
    if not is_complete(out, record):
        work = partial(_mine_page, Finder.open(features, names, model), min_size, living)
        with writing_dataset(out, record) as writer:
            if writer:  # Or else another run has completed it meanwhile.
                with closing(pages.map(work, writer.position, scheduler)) as harvests:
                    writer.write(harvests, limit)
    return MinedDataset(out, pages)


def _mine_page(finder: Finder, min_size: int, living: bool, page: Page | Skipped) -> Harvest:
    """The paper's steps for one biography. No page's answer depends on another page."""
    if isinstance(page, Skipped):
        return left_out(page.name, page.reason, is_biography=False)
    if living and not page.person.living:
        return left_out(page.name, "the page does not show that its subject is living")
    try:
        # Detect the faces, read the captions, and find the most probable explanation of Eq. 1.
        answer = finder(page)
    except InputError as reason:
        return left_out(page.name, str(reason))
    # Keep the faces of the least size, and cut out the subject's with a third more background.
    return harvest(answer, min_size)
