"""Photos to features, and a whole run of `facelib clean`, on real photos with a cold cache."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from experiments import datasets
from experiments.benchmarks.measure import Record, timed
from experiments.benchmarks.sizes import Sizes
from experiments.gaussian import gaussian_faces
from facelib.clean.labels import clean_labels
from facelib.errors import Unavailable
from facelib.faces.extract import extract
from facelib.faces.sface import SFace


def features(sizes: Sizes) -> Record:
    """`extract` beside the loop of OpenCV's own tutorial, and two ways to run SFace."""
    photos, pipeline = real_photos(), SFace()
    paths = [photos.paths[row] for row in np.random.default_rng(0).permutation(len(photos))]
    measured, others = paths[: sizes.photos], paths[-(sizes.photos // 10) :]
    record: Record = {"data": photos.title, "photos": len(measured)}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FACELIB_CACHE"] = folder
        warm, _ = timed(lambda: extract(others, pipeline))
        seconds, found = timed(lambda: extract(measured, pipeline))
        record["ours"] = {"seconds": seconds, "faces": sum(map(len, found)), "warm_up": warm}

        detector = cv2.FaceDetectorYN.create(str(pipeline.detector), "", (320, 320), 0.7)
        describer = cv2.FaceRecognizerSF.create(str(pipeline.describer), "")
        warm, _ = timed(lambda: _opencv_loop(others[:3], detector, describer))
        seconds, count = timed(lambda: _opencv_loop(measured, detector, describer))
        record["opencv"] = {"seconds": seconds, "faces": count, "warm_up": warm}

        cv2.setNumThreads(1)
        crop = np.zeros((112, 112, 3), np.uint8)
        engines = {"OpenCV": timed(lambda: describer.feature(crop), 3 * sizes.repeats)[0]}
        pipeline.embed([crop])
        engines["ONNX Runtime"] = timed(lambda: pipeline.embed([crop]), 3 * sizes.repeats)[0]
    return record | {"engines": engines}


def clean_again(sizes: Sizes) -> Record:
    """The whole command, start of Python included, first with a cold cache and then unchanged."""
    photos, models = real_photos(), SFace().detector.parent
    chosen = photos.take(np.isin(photos.names, np.unique(photos.names)[: sizes.folders]))
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        for path in chosen.paths:
            (root / "photos" / path.parent.name).mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, root / "photos" / path.parent.name)
        os.environ.update(FACELIB_CACHE=str(root / "cache"), FACELIB_MODELS=str(models))
        command = [sys.executable, "-m", "facelib", "clean", f"{root}/photos", f"--out={root}/out"]
        run = partial(subprocess.run, command, check=True, capture_output=True)
        # Or the first run would be slowed by compiling, and flatter the second.
        clean_labels(gaussian_faces(10, scale=1.35).X, gaussian_faces(10).given)
        first, again = timed(run)[0], timed(run, sizes.repeats)[0]
    return {"data": photos.title, "photos": len(chosen), "first": first, "again": again}


def real_photos() -> datasets.PhotoSet:
    """web16, or else as many photos from LFW."""
    try:
        return datasets.web16()
    except Unavailable:
        lfw = datasets.lfw()
        names, counts = np.unique(lfw.names, return_counts=True)
        return lfw.take(np.isin(lfw.names, names[(counts >= 20) & (counts <= 60)]))


def _opencv_loop(
    paths: Sequence[Path], detector: cv2.FaceDetectorYN, describer: cv2.FaceRecognizerSF
) -> int:
    described = []
    for path in paths:
        image = cv2.imread(str(path))
        if image is not None:
            detector.setInputSize((image.shape[1], image.shape[0]))
            _, faces = detector.detect(image)
            for face in [] if faces is None else faces:
                if max(face[2:4]) >= SFace.min_size:
                    described.append(describer.feature(describer.alignCrop(image, face)))
    return len(described)
