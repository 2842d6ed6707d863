"""Small dumps of ORL faces."""

import io

import pytest
from PIL import Image

from experiments.mining.dumps import Photo, write_dump


def contents(folder):
    return {str(p.relative_to(folder)): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.fixture(scope="session")
def photo(orl_root):
    """ORL faces such as "s01/02", side by side in one JPEG."""

    def make(*faces, file=None, scale=1.0, **how):
        canvas = Image.new("L", (122 * len(faces) + 30, 170), 60)
        for place, face in enumerate(faces):
            canvas.paste(Image.open(orl_root / f"{face}.pgm"), (30 + 122 * place, 24))
        stream = io.BytesIO()
        canvas.resize([round(scale * side) for side in canvas.size]).save(
            stream, "JPEG", quality=92
        )
        return Photo(file or f"{'_'.join(faces).replace('/', '-')}.jpg", stream.getvalue(), **how)

    return make


@pytest.fixture
def dump(tmp_path):
    pytest.importorskip("libzim", reason="needs the dumps extra")
    return lambda *articles, name="dump.zim", **how: write_dump(tmp_path / name, articles, **how)
