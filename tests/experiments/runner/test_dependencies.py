import pytest

from experiments.runner.dependencies import dependencies

PACKAGE = {
    "__init__.py": "if TYPE_CHECKING:\n    from facelib.refine.graph import knn_graph",
    "refine/__init__.py": "",
    "refine/graph.py": "def knn_graph():\n    from ..search import nearest",
    "search.py": "import numpy",
    "faces/__init__.py": "",
    "faces/align.py": "from . import read\nFILE = 'aligner.npz'",
    "faces/aligner.npz": "",
    "faces/read.py": "",
    "page/__init__.py": "",
    "page/draw.py": "importlib.import_module(f'facelib.faces.{name}')",
    "page/static/style.css": "",
}
FACES = {"faces/align.py", "faces/aligner.npz", "faces/read.py"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("import facelib", set()),
        ("import facelib\nfacelib.knn_graph()", {"refine/graph.py", "search.py"}),
        ("from facelib import knn_graph", {"refine/graph.py", "search.py"}),
        ("%matplotlib inline\nfrom facelib.faces import read", {"faces/read.py"}),
        ("import facelib.faces.align", FACES),
        ("from facelib.page.draw import draw", {"page/draw.py", "page/static/style.css", *FACES}),
    ],
)
def test_a_notebook_depends_on_what_it_imports(checkout, write_notebook, code, expected):
    package = checkout / "facelib"
    for name, source in PACKAGE.items():
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(source)
    files = dependencies(write_notebook("01_a", code), package)
    assert {str(p.relative_to(package)) for p in files if p.name != "__init__.py"} == expected
