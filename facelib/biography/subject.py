"""`find_subject`: the whole job, from pages to a table, crops and a report."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import pandas as pd
from tqdm import tqdm

from facelib import folders, outputs
from facelib.biography import model as models
from facelib.biography.crops import save_subject_faces
from facelib.biography.finder import ALL_COLUMNS, COLUMNS, Finder, rows_of
from facelib.biography.labels import UNKNOWN, label_faces, read_labels
from facelib.biography.model import Answer, SubjectModel
from facelib.biography.page_faces import PageFaces
from facelib.biography.pages.inputs import as_arguments, open_pages
from facelib.biography.pages.page import Page, Skipped
from facelib.biography.report import cell_html, is_earlier_report, write_report
from facelib.errors import InputError
from facelib.files import PathLike
from facelib.workers import progress


@dataclass(frozen=True, eq=False, repr=False)
class Subjects:
    """What `find_subject` found. As the last line of a notebook cell, it shows the report.

    `faces` has a row for each face: `page`, `image`, the box `x, y, w, h`, `is_subject` (1 or 0)
    and `score`, then the page's `title`, the `caption`, the `photo`'s path, and `close_call`.
    `remarks` are the lines that the command prints about each page, and `notes` those about a fit.
    `skipped` has the `name` of each page that could not be used, and the `reason`.
    """

    _answers: Sequence[Answer]
    _model: SubjectModel
    notes: Sequence[str] = ()
    skipped: Sequence[Skipped] = ()

    @cached_property
    def faces(self) -> pd.DataFrame:
        rows = [row for answer in self._answers for row in rows_of(answer)]
        table = pd.DataFrame(rows, columns=ALL_COLUMNS)
        return table.astype(dict.fromkeys(COLUMNS[2:7], int) | {"score": float, "close_call": bool})

    @property
    def remarks(self) -> list[str]:
        lines = [f"{a.faces.page.name}: {remark}" for a in self._answers for remark in _remarks(a)]
        return lines + [str(page) for page in self.skipped]

    @property
    def _all_notes(self) -> list[str]:
        return [*self.notes, *map(str, self.skipped)]

    def __repr__(self) -> str:
        pages = self._answers
        who = pages[0].faces.page.title if len(pages) == 1 else f"{len(pages)} pages, the subject"
        found = f"{who} in {self.faces.is_subject.sum()} of {len(self.faces)} faces"
        return f"<Subjects: {found}{f'; {len(self.skipped)} skipped' if self.skipped else ''}>"

    def _repr_html_(self) -> str:
        return cell_html(self._answers, self._model, self._all_notes)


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
        A folder with page.json, a saved HTML page, a folder of either, a title, a URL,
        "Category:NAME", or a small Kiwix dump. With `fit`, only a dump's labelled pages are read.
    report, out : path
        Where to write the HTML report, and the subjects' faces in a folder per name. Only
        what facelib wrote for the same pages, and nobody has changed since, is replaced.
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
        `.faces` is the table, and a notebook shows the report. A saved page that cannot be used,
        or that is no biography, goes to `.skipped`. If the run stops, the error's `result` holds
        the earlier pages.
    """
    pages = as_arguments(pages, "pages")
    report, out, model, save_model = map(_path, (report, out, model, save_model))
    labelled = fit if isinstance(fit, pd.DataFrame) else _path(fit)
    if (labelled is None) != (save_model is None):
        raise InputError("`fit` and `save_model` go together")
    source = "\n".join(sorted(set(map(_source, pages))))
    _check_outputs(report, out, save_model, source, inputs=[*pages, labelled])

    finder = Finder.open(features, names, model)
    labels = None if labelled is None else read_labels(labelled)
    titles = None if labels is None else labels["page"]
    opened = progress(open_pages(pages, contact=contact, api_url=api_url, titles=titles), "pages")
    answers: list[Answer] = []
    notes: list[str] = []
    skipped: list[Skipped] = []
    fitted = finder.model
    found: Iterable[PageFaces] = _usable(opened, finder, skipped)
    if labels is not None and save_model:
        found = list(found)
        called = labelled.name if isinstance(labelled, Path) else "`fit`"
        fitted, notes = _refit(fitted, found, labels, called)
        write = partial(models.save_model, fitted)
        outputs.write_file(save_model, write, source, earlier=models.is_model)
        fitted = models.load_model(save_model)  # So that the file repeats this run exactly.
    result = Subjects(answers, fitted, notes, skipped)
    try:
        with folders.writing(out) if out else nullcontext():
            output = outputs.Output(out) if out else None
            for faces in found:
                answers.append(fitted.answer(faces))
                if output:
                    save_subject_faces(answers[-1], output)
                if on_page:
                    with tqdm.external_write_mode():
                        on_page(Subjects(answers[-1:], fitted, notes))
    except (Exception, KeyboardInterrupt) as error:
        notes.append("The run stopped early, so later pages are missing.")
        vars(error)["result"] = result
        if answers:
            error.add_note("The earlier pages are in this error's `result` attribute.")
        # Part of a report is better than none, but must not take a whole one's place.
        report = None if report and report.exists() else report
        raise
    finally:
        if report and answers:
            write = partial(write_report, answers, fitted, result._all_notes)
            outputs.write_file(report, write, source, earlier=is_earlier_report)
    return result


def _usable(
    pages: Iterable[Page | Skipped], finder: Finder, skipped: list[Skipped]
) -> Iterator[PageFaces]:
    """Each page's faces. The others go to ``skipped``, which is an error if it gets them all."""
    used = False
    for page in pages:
        if isinstance(page, Skipped):
            skipped.append(page)
            continue
        try:
            faces = finder.faces(page, cached=True)
        except InputError as reason:
            skipped.append(Skipped(page.name, str(reason)))
            continue
        used = True
        yield faces
    if not used:
        reasons = "; ".join(f"{page.name}: {page.reason}" for page in skipped[:5])
        raise InputError(reasons or "the dump holds no biography with a photo, or none of `fit`'s")


def _source(page: PathLike) -> str:
    """What an argument stands for, from any working folder."""
    path = os.path.expanduser(page)  # noqa: PTH111 (Path's raises on "~nobody")
    return os.path.realpath(path) if os.path.exists(path) else os.fspath(page)  # noqa: PTH110


def _path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _check_outputs(
    report: Path | None,
    out: Path | None,
    save_model: Path | None,
    source: str,
    inputs: Sequence[object],
) -> None:
    """Refuse now what would fail, or destroy an input or other work, after all the work."""
    if out and out.exists() and not out.is_dir():
        raise InputError(f"{out}: `out` needs a folder, and this is a file")
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page; end its name in .html")
    paths = [os.path.expanduser(i) for i in inputs if isinstance(i, str | os.PathLike)]  # noqa: PTH111
    for path, earlier in ((report, is_earlier_report), (save_model, models.is_model)):
        if path is None:
            continue
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if path.name == "page.json" or os.path.realpath(path) in map(os.path.realpath, paths):
            raise InputError(f"{path}: is an input, and would be overwritten")
        path.parent.mkdir(parents=True, exist_ok=True)
        outputs.check_file(path, source, earlier=earlier)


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
