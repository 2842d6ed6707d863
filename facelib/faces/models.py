"""Where the two model files come from: FACELIB_MODELS, or a checked download."""

from dataclasses import dataclass
from pathlib import Path

from facelib import settings
from facelib.download import fetch
from facelib.errors import Unavailable
from facelib.files import sha256_of

_ZOO = (
    "https://media.githubusercontent.com/media/opencv/opencv_zoo/"
    "47534e27c9851bb1128ccc0102f1145e27f23f98/models"
)


@dataclass(frozen=True)
class Model:
    repository: str
    file: str
    sha256: str

    def locate(self) -> Path:
        """The checked file, downloaded if no folder of models is set."""
        folder = settings.models_dir()
        try:
            if folder is None:
                urls = [
                    f"{settings.hub()}/{self.repository}/resolve/main/{self.file}",
                    f"{_ZOO}/{self.repository.partition('/')[2]}/{self.file}",
                ]
                return fetch(urls, self.sha256, settings.cache_dir() / "models" / self.file)
            path = folder / self.file
            if not path.is_file():
                raise Unavailable(f"FACELIB_MODELS holds no {self.file}")
            if sha256_of(path) != self.sha256:
                raise Unavailable(f"{self.file} in FACELIB_MODELS is damaged or another model")
            return path
        except Unavailable as error:
            raise Unavailable(
                f"{error}. Set FACELIB_MODELS to a folder that holds {YUNET.file} and "
                f"{SFACE.file} (from {YUNET.repository} and {SFACE.repository} on Hugging "
                'Face), or do without models: `features="gist"` for naming and cleaning, '
                '`features="lbp"` for a page\'s subject.'
            ) from error


YUNET = Model(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = Model(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
