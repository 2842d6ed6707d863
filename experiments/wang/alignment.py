"""Does alignment help? The same faces as detected, rigidly aligned, and deformably aligned."""

import numpy as np
import pandas as pd

from experiments.face_sets import FaceSet
from facelib.faces.extract import extract
from facelib.faces.gabor import gist_descriptor
from facelib.faces.gist import FacePatches, crop, shipped_gist
from facelib.faces.lucas_kanade import PATCH, MeshFitter, deform, rest_mesh
from facelib.faces.whitening import fit_whitening


def fit_meshes(faces: FaceSet, rows: np.ndarray) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """These faces' patches, and their meshes under each kind of alignment."""
    fitter = MeshFitter(shipped_gist().template)
    found = [faces.faces[row] for row in rows]
    cut = extract(faces.photos.take(rows).paths, FacePatches(), found=found)
    patches = np.concatenate([face.X for face in cut])
    deformable = np.stack([fitter.fit(patch) for patch in patches])
    none = np.broadcast_to(rest_mesh(), deformable.shape)
    return patches, {"none": none, "rigid": _rigid_part(deformable), "deformable": deformable}


def _rigid_part(meshes: np.ndarray) -> np.ndarray:
    """The nearest shifted, turned and scaled copy of the mesh at rest: z -> a z + b."""
    rest, moved = rest_mesh() @ [1, 1j], meshes @ [1, 1j]
    fitted = np.outer(moved @ rest.conj() / (rest @ rest.conj()), rest)
    fitted += moved.mean(axis=1, keepdims=True)
    return np.stack([fitted.real, fitted.imag], axis=-1)


def recognition(patches: np.ndarray, meshes: np.ndarray, names: np.ndarray) -> pd.DataFrame:
    """Rank all the other faces for each face, with plain and with whitened GIST.

    Each half of the people is ranked under a whitening that was fitted on the other half.
    """
    plain = np.array([gist_descriptor(crop(*pair)) for pair in zip(patches, meshes, strict=True)])
    odd = np.unique(names, return_inverse=True)[1] % 2 == 1
    whitened = np.empty((len(plain), len(plain)), np.float32)
    for asked in (odd, ~odd):
        X = fit_whitening(plain[~asked])(plain)
        whitened[asked] = X[asked] @ X.T
    frames = []
    for features, similarity in (("gist-plain", plain @ plain.T), ("gist", whitened)):
        np.fill_diagonal(similarity, -np.inf)
        same = names[np.argsort(-similarity, axis=1, kind="stable")[:, :-1]] == names[:, None]
        precision = same.cumsum(axis=1) / np.arange(1, len(plain))
        average = (precision * same).sum(axis=1) / np.maximum(same.sum(axis=1), 1)
        scores = {"nearest is right": same[:, 0], "average precision": average}
        frames.append(pd.DataFrame({"features": features, "name": names, **scores}))
    return pd.concat(frames)


def landmark_scatter(boxes: np.ndarray, points: np.ndarray, meshes: np.ndarray) -> np.ndarray:
    """How far each face's (5, 2) landmarks fall from their usual place after alignment.

    In units of the usual distance between the eyes, so that shrinking every face gains nothing.
    """
    side = boxes[:, 2:].mean(axis=1)[:, None, None]
    in_box = (points - (boxes[:, :2] + (boxes[:, 2:] - 1) / 2)[:, None]) / side
    ticks = np.linspace(-1, 1, PATCH, dtype=np.float32) * (1 - 1 / PATCH)
    coordinates = np.dstack(np.meshgrid(ticks, ticks))
    landed = []
    for landmarks, mesh in zip(in_box, meshes, strict=True):
        source = deform(coordinates, mesh, PATCH, 1.0).view(np.complex64).ravel()
        pixel = np.abs(source - (landmarks @ [1, 1j]).astype(np.complex64)[:, None]).argmin(axis=1)
        landed.append(np.column_stack(np.divmod(pixel, PATCH)))
    usual = np.median(landed, axis=0)
    eyes = np.linalg.norm(usual[0] - usual[1])
    return np.linalg.norm(np.array(landed) - usual, axis=2).mean(axis=1) / eyes
