"""`find_subject`: the whole job, from pages to a table, crops and a report."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from facelib.biography import model as models
from facelib.biography.crops import save_subject_faces
from facelib.biography.finder import ALL_COLUMNS, COLUMNS, Finder, rows_of
from facelib.biography.labels import UNKNOWN, label_faces, read_labels
from facelib.biography.model import Answer, SubjectModel
from facelib.biography.page_faces import PageFaces
from facelib.biography.pages.inputs import open_pages
from facelib.biography.pages.page import Page, Skipped
from facelib.biography.report import cell_html, write_report
from facelib.errors import InputError
from facelib.workers import progress

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, eq=False, repr=False)
class Subjects:
    """What `find_subject` found. As the last line of a notebook cell, it shows the report.

    `faces` has a row for each face: `page`, `image`, the box `x, y, w, h`, `is_subject` (1 or 0)
    and `score`, then the page's `title`, the `caption`, the `photo`'s path, and `close_call`.
    `remarks` are the lines that the command prints about each page, and `notes` those about a fit.
    """

    _answers: Sequence[Answer]
    _model: SubjectModel
    notes: Sequence[str] = ()

    @cached_property
    def faces(self) -> pd.DataFrame:
        rows = [row for answer in self._answers for row in rows_of(answer)]
        table = pd.DataFrame(rows, columns=ALL_COLUMNS)
        return table.astype(dict.fromkeys(COLUMNS[2:7], int) | {"score": float, "close_call": bool})

    @property
    def remarks(self) -> list[str]:
        return [f"{a.faces.page.name}: {remark}" for a in self._answers for remark in _remarks(a)]

    def __repr__(self) -> str:
        pages = self._answers
        who = pages[0].faces.page.title if len(pages) == 1 else f"{len(pages)} pages, the subject"
        return f"<Subjects: {who} in {self.faces.is_subject.sum()} of {len(self.faces)} faces>"

    def _repr_html_(self) -> str:
        return cell_html(self._answers, self._model, self.notes)


def find_subject(
    pages: PathLike | Iterable[PathLike],
    *,
    report: PathLike | None = None,
    out: PathLike | None = None,
    features: str | None = None,
    names: str = "rule",
    model: PathLike | None = None,
    fit: PathLike | pd.DataFrame | None = None,
    save_model: PathLike | None = None,
    contact: str | None = None,
    api_url: str | None = None,
    on_page: Callable[[Subjects], object] | None = None,
) -> Subjects:
    """Mark the faces on Wikipedia biographies that show their subjects (Hasan and Pal 2014).

    Parameters
    ----------
    pages : one or several of
        A folder with page.json, a saved HTML page, a folder of either, a title, a URL, or
        "Category:NAME".
    report, out : path
        Where to write the HTML report, and the subjects' faces in a folder per name.
    features : "sface" (the default) or "lbp", which needs no model files
    names : "rule" or "bert"
        How to find names in captions.
    model : path
        A file that `save_model` wrote.
    fit, save_model : CSV file or data frame, path
        First refit the model to these labels, and write it there.
    contact, api_url : str
        Your e-mail address, which fetching needs, and another wiki's api.php.
    on_page : function
        Receives each page's result at once.

    Returns
    -------
    Subjects
        `.faces` is the table, and a notebook shows the report. If a page fails, the error's
        `result` holds the earlier pages.
    """
    pages = list(pages) if isinstance(pages, Iterable) and not isinstance(pages, str) else [pages]
    if not pages or not all(isinstance(page, str | os.PathLike) for page in pages):
        raise InputError("`pages` must be a path, a title or a URL, or a list of them")
    report, out, model, save_model = map(_path, (report, out, model, save_model))
    source = fit if isinstance(fit, pd.DataFrame) else _path(fit)
    if (source is None) != (save_model is None):
        raise InputError("`fit` and `save_model` go together")
    _check_outputs(report, out, save_model, inputs=[*pages, source])

    finder = Finder.open(features, names, model)
    fitted = finder.model
    labels = None if source is None else read_labels(source)
    opened = progress(open_pages(pages, contact=contact, api_url=api_url), "pages")

    answers: list[Answer] = []
    notes: list[str] = []
    found: Iterable[PageFaces] = (finder.faces(_usable(p), cached=True) for p in opened)
    if labels is not None and save_model:
        found = list(found)
        called = str(source) if isinstance(source, Path) else "`fit`"
        fitted, notes = _refit(fitted, found, labels, called)
        models.save_model(fitted, save_model)
        fitted = models.load_model(save_model)  # So that the file repeats this run exactly.
    try:
        for faces in found:
            answers.append(fitted.answer(faces))
            if on_page:
                with tqdm.external_write_mode():
                    on_page(Subjects(answers[-1:], fitted, notes))
            if out:
                save_subject_faces(answers[-1], out)
    except (Exception, KeyboardInterrupt) as error:
        notes = [*notes, "The run stopped early, so later pages are missing."]
        vars(error)["result"] = Subjects(answers, fitted, notes)
        if answers:
            error.add_note("The earlier pages are in this error's `result` attribute.")
        raise
    finally:
        if report and answers:
            write_report(answers, fitted, notes, report)
    return Subjects(answers, fitted, notes)


def _usable(page: Page | Skipped) -> Page:
    if isinstance(page, Skipped):
        raise InputError(page.reason)
    return page


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _check_outputs(
    report: Path | None, out: Path | None, save_model: Path | None, inputs: Sequence[object]
) -> None:
    """Refuse now what would fail, or destroy an input, after all the work."""
    if out and out.exists() and not out.is_dir():
        raise InputError(f"{out}: `out` needs a folder, and this is a file")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page; end its name in .html")
    paths = [os.path.expanduser(i) for i in inputs if isinstance(i, str | os.PathLike)]  # noqa: PTH111
    for path in filter(None, (report, save_model)):
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if path.name == "page.json" or os.path.realpath(path) in map(os.path.realpath, paths):
            raise InputError(f"{path}: is an input, and would be overwritten")
        path.parent.mkdir(parents=True, exist_ok=True)


def _refit(
    model: SubjectModel, found: list[PageFaces], labels: pd.DataFrame, source: str
) -> tuple[SubjectModel, list[str]]:
    from facelib.biography.fit import fit, learn_words  # It loads scikit-learn, which is slow.

    pages = [label_faces(faces, labels) for faces in found]
    pages = [page for page in pages if (page.labels != UNKNOWN).any()]
    if not pages:
        raise InputError(
            f"{source}: no label matches a face of these pages. "
            "Its page, image and box must be as in the answer for them"
        )
    matched = sum((page.labels != UNKNOWN).sum() for page in pages)
    notes = [f"fitting to {matched} labelled faces on {len(pages)} pages"]
    if unmatched := (labels.label != UNKNOWN).sum() - matched:
        notes.append(f"{source}: labels that match no face of these pages: {unmatched}")
    return fit(replace(model, words=learn_words(pages, model.words)), pages), notes


def _remarks(answer: Answer) -> Iterator[str]:
    faces = answer.faces
    skipped: dict[str, list[str]] = {}
    for image, photo in zip(faces.page.images, faces.photos, strict=True):
        if not all(photo.size):  # It was never opened.
            skipped.setdefault(photo.problem, []).append(image.name)
    for problem, names in skipped.items():
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        yield f"skipped {', '.join(names[:3])}{more}: {problem}"
    if not faces.page.images:
        yield "the page has no image"
    elif sum(map(len, skipped.values())) == len(faces.page.images):
        yield "none of its images could be read"
    elif not len(faces):
        yield "no face found in its images"
    elif not answer.is_subject.any():
        yield f"no face appears to be {faces.page.title} ({len(faces)} found)"
    else:
        yield f"{faces.page.title} in {answer.is_subject.sum()} of {len(faces)} faces"
    if not answer.proven:
        yield "this is the best answer found; it is not proven best"
