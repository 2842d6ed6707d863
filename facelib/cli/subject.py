"""``facelib subject``: mark the faces on a biography that show its subject."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from facelib import files
from facelib.biography.crops import save_subject_faces
from facelib.biography.inputs import open_pages
from facelib.biography.labels import UNKNOWN, label_faces, read_labels
from facelib.biography.model import (
    SHIPPED,
    Answer,
    SubjectModel,
    find_subject,
    load_model,
    save_model,
)
from facelib.biography.names import RECOGNISERS
from facelib.biography.page_faces import PageFaces, find_faces, page_pipeline
from facelib.biography.report import describe_page, write_report
from facelib.cli.wikimedia import add_wikimedia_arguments
from facelib.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Prints CSV, a row for each face: page,image,x,y,w,h,is_subject,score."
    parser.add_argument(
        "pages",
        nargs="+",
        metavar="PAGE",
        help="a folder with page.json, a saved HTML page, a folder of either, "
        "or a Wikipedia title, URL or Category:NAME",
    )
    add = parser.add_argument
    add("--report", type=Path, metavar="FILE", help="draw the photos and the evidence, as HTML")
    add("--out", type=Path, metavar="PHOTOS", help="save subject faces in a folder per name")
    add(
        "--features",
        choices=list(SHIPPED),
        help="sface (the default), or the paper's lbp, which needs no model files",
    )
    add(
        "--names",
        choices=list(RECOGNISERS),
        default="rule",
        help="how to find names in captions: rule (the default), or bert with the ner extra",
    )
    add("--model", type=Path, metavar="FILE", help="use a model that --save-model wrote")
    add("--fit", type=Path, metavar="LABELS", help="first refit the model to this CSV of labels")
    add("--save-model", type=Path, metavar="FILE", help="where --fit writes its model")
    add_wikimedia_arguments(parser)


def run(args: argparse.Namespace) -> None:
    _check_outputs(args)
    model = load_model(args.model or SHIPPED[args.features or "sface"])
    if args.features not in (None, model.features):
        raise InputError(f"{args.model}: fitted for {model.features}, not {args.features}")
    labels = read_labels(args.fit) if args.fit else None
    pages = open_pages(args.pages, contact=args.contact, api_url=args.api_url)
    pipeline, recognise = page_pipeline(model.features), RECOGNISERS[args.names]
    found: Iterable[PageFaces] = (find_faces(page, pipeline, recognise) for page in pages)
    if labels is not None:
        found = list(found)
        model = _refit(model, found, labels, args.fit)
        save_model(model, args.save_model)
        model = load_model(args.save_model)  # So that --model repeats this run to the last digit.
        _say(f"wrote {args.save_model}; use it with --model")

    sections, saved, header = [], 0, True
    for faces in found:
        answer = find_subject(faces, model)
        files.write_csv(_rows(answer), sys.stdout, header=header)
        header = False
        for remark in _remarks(answer):
            _say(f"{faces.page.name}: {remark}")
        if args.out:
            saved += save_subject_faces(answer, args.out)
        if args.report:
            sections.append(describe_page(answer, model))
    if header:
        print("page,image,x,y,w,h,is_subject,score")
    if args.out:
        _say(f"subject faces saved in {args.out}: {saved}")
    if args.report:
        write_report(sections, args.report)
        _say(f"wrote {args.report}")


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse now what would fail, or destroy an input, after all the work."""
    if bool(args.fit) != bool(args.save_model):
        raise InputError("--fit LABELS and --save-model FILE go together")
    if args.out and args.out.exists() and not args.out.is_dir():
        raise InputError(f"{args.out}: --out needs a folder, and this is a file")
    if args.report and args.report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{args.report}: the report is a web page; end its name in .html")
    for path in filter(None, (args.report, args.save_model)):
        if path.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        inputs = [Path(page) for page in args.pages] + ([args.fit] if args.fit else [])
        if path.name == "page.json" or path.resolve() in (given.resolve() for given in inputs):
            raise InputError(f"{path}: is an input, and would be overwritten")
        path.parent.mkdir(parents=True, exist_ok=True)


def _refit(
    model: SubjectModel, found: list[PageFaces], labels: pd.DataFrame, source: Path
) -> SubjectModel:
    from facelib.biography.fit import fit
    from facelib.biography.word_lists import learn_words

    pages = [label_faces(faces, labels) for faces in found]
    pages = [page for page in pages if (page.labels != UNKNOWN).any()]
    if not pages:
        raise InputError(
            f"{source}: no label matches a face of these pages. "
            "Its page, image and box must be as this command prints them"
        )
    matched = sum((page.labels != UNKNOWN).sum() for page in pages)
    _say(f"fitting to {matched} labelled faces on {len(pages)} pages")
    if unmatched := (labels.label != UNKNOWN).sum() - matched:
        _say(f"{source}: labels that match no face of these pages: {unmatched}")
    return fit(replace(model, words=learn_words(pages, model.words)), pages)


def _rows(answer: Answer) -> pd.DataFrame:
    faces = answer.faces
    return pd.DataFrame(
        {
            "page": faces.page.name,
            "image": [faces.page.images[index].name for index in faces.image],
            **dict(zip("xywh", faces.boxes.T, strict=True)),
            "is_subject": answer.is_subject.astype(int),
            "score": answer.scores.round(4),
        }
    )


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


def _say(message: str) -> None:
    print(message, file=sys.stderr)
