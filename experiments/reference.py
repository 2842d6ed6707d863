"""Write docs/reference/ from the public docstrings: python -m experiments.reference"""

import inspect
import re
from pathlib import Path
from typing import Any

import facelib

FOLDER = Path(__file__).resolve().parents[1] / "docs" / "reference"
METHODS = {
    "Annotator": ["paper", "fit", "annotate", "hit_rate", "predict", "score", "ranks"],
    "Verifier": ["paper", "fit", "decision_function", "predict", "score"],
    "Gallery": ["show", "name", "correct", "withdraw", "review", "export", "overlap"],
}


def pages() -> dict[str, str]:
    """Each page's text, by its file name."""
    return {f"{name}.md": _page(name) for name in facelib.__all__}


def _page(name: str) -> str:
    public = getattr(facelib, name)
    made_by_users = name != "Gallery"
    parts = [f"# {name}", *([_call(name, public)] if made_by_users else []), _markdown(public)]
    for method in METHODS.get(name, []):
        function = getattr(public, method)
        owner = name if inspect.ismethod(function) else name.lower()
        parts += [f"## {method}", _call(f"{owner}.{method}", function), _markdown(function)]
    return "\n\n".join(parts) + "\n"


def _call(name: str, function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"`{name}{inspect.Signature(bare)}`"


def _markdown(public: Any) -> str:
    """A docstring in NumPy's style, as Markdown."""
    text = (inspect.getdoc(public) or "").replace("``", "`")
    text = re.sub(r"(?m)^>>>.*(\n.+)*", r"```pycon\n\g<0>\n```", text)
    parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", text)
    blocks = [parts[0].strip()]
    for title, body in zip(parts[1::2], parts[2::2], strict=True):
        if title in ("Parameters", "Returns", "Attributes"):
            body = re.sub(r"(?m)^(\S.*?)(?: : (.*))?$((?:\n {4}.*)*)", _item, body)
        blocks += [f"**{title}**", body.strip()]
    return "\n\n".join(blocks)


def _item(found: re.Match[str]) -> str:
    kind = f" ({found[2]})" if found[2] else ""
    return f"- `{found[1]}`{kind}: {' '.join(found[3].split())}".removesuffix(": ")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, page in pages().items():
        (FOLDER / file).write_text(page, encoding="utf-8")
