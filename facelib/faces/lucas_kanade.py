"""Unsupervised face alignment by deformable Lucas-Kanade, after Zhu, Van Gool and Hoi (2009).

A triangulated mesh lies on the template. Aligning a face moves the mesh's vertices ``s`` to
minimise

    sum_x huber(I(W(x; s)) - T(x)) + s' K s,

where ``W`` is affine on each triangle and ``K`` charges for bending the mesh. Positions are in
units of the detector's box, whose centre is the origin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

PATCH = 128
"""Pixels a side of the square that is cut around a face. The box fills its middle half."""
TEMPLATE = 40
"""Pixels a side of the template."""

_VERTICES = 5
_SPAN = 0.7  # The template leaves out the box's rim, which is hair and background.
_BENDING = 0.3
_STRETCHING = 0.3
_TETHER = 0.3  # The detector is seldom far out, and eyebrows can pass for eyes.
_HUBER = 0.7
_ROUNDS = 5
_STEPS = 8
# Coarse to fine: (blur in template pixels, how much stiffer than usual the mesh is).
_LEVELS = ((1.0, 5.0), (0.0, 1.0))


def cut_patch(grey: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Cut a (PATCH, PATCH) square of twice the box's size, repeating the photo's border."""
    x, y, w, h = (float(value) for value in box)
    side = max(round(w + h), 2)
    centre = np.clip([x + (w - 1) / 2, y + (h - 1) / 2], 0, np.array(grey.shape[::-1]) - 1)
    square = cv2.getRectSubPix(grey, (side, side), centre.tolist())
    shrinking = cv2.INTER_AREA if side > PATCH else cv2.INTER_CUBIC
    return cv2.resize(square, (PATCH, PATCH), interpolation=shrinking)


def rest_mesh() -> np.ndarray:
    """The (vertices, 2) positions of the mesh before alignment."""
    return _grid(_VERTICES, _SPAN)


def deform(patch: np.ndarray, mesh: np.ndarray, size: int, span: float = _SPAN) -> np.ndarray:
    """Resample ``span`` boxes of a patch to (size, size), so that ``mesh`` comes to rest."""
    pixels = len(patch)
    source = _barycentric(size, span) @ mesh * (pixels / 2) + (pixels - 1) / 2
    source = source.astype(np.float32).reshape(size, size, 2)
    return cv2.remap(patch, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


@dataclass(frozen=True, eq=False)
class _Level:
    """What inverse compositional steps at one blur need, all of it fixed by the template."""

    blur: float
    target: np.ndarray
    descent: np.ndarray
    restoring: np.ndarray


class MeshFitter:
    """Fits the mesh of a (TEMPLATE, TEMPLATE) template to patches."""

    def __init__(self, template: np.ndarray) -> None:
        self._levels = [_level(template, blur, stiffness) for blur, stiffness in _LEVELS]

    def fit(self, patch: np.ndarray) -> np.ndarray:
        """Return the (vertices, 2) mesh that carries the template onto ``patch``."""
        image = _even_light(patch)
        rest = rest_mesh()
        linear_part = np.linalg.pinv(rest)
        mesh = rest
        for level in self._levels:
            blurred = _blur(image, level.blur)
            for _ in range(_STEPS):
                error = deform(blurred, mesh, TEMPLATE).ravel() - level.target
                step = level.descent @ np.clip(error, -_HUBER, _HUBER)
                # Composing with the inverse step, to first order, turns it into the face's frame.
                mesh = mesh - step.reshape(-1, 2) @ (linear_part @ mesh)
                mesh -= (level.restoring @ (mesh - rest).ravel()).reshape(-1, 2)
        return mesh


def learn_template(patches: Sequence[np.ndarray]) -> np.ndarray:
    """Learn a template from unlabelled patches: average them, align them to that, and repeat."""
    images = [_even_light(patch) for patch in patches]
    template = _symmetric_mean(images, np.stack([rest_mesh()] * len(images)))
    for _ in range(_ROUNDS):
        fitter = MeshFitter(template)
        meshes = np.stack([fitter.fit(patch) for patch in patches])
        # Without this the template would drift and shrink from round to round.
        meshes -= meshes.mean(axis=0) - rest_mesh()
        template = _symmetric_mean(images, meshes)
    return template


def _symmetric_mean(images: list[np.ndarray], meshes: np.ndarray) -> np.ndarray:
    """Mirror images count too, which keeps a template from few faces upright and frontal."""
    mean = np.mean([deform(*pair, TEMPLATE) for pair in zip(images, meshes, strict=True)], axis=0)
    return (mean + mean[:, ::-1]) / 2


def _even_light(patch: np.ndarray) -> np.ndarray:
    """Shrink to the template's resolution, and remove the local gain and bias of the lighting."""
    size = round(2 * TEMPLATE / _SPAN)
    image = cv2.resize(patch.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA)
    detail = image - _blur(image, 4.0)
    return detail / (np.sqrt(_blur(detail**2, 6.0)) + 2.0)


def _blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma) if sigma else image


def _level(template: np.ndarray, blur: float, stiffness: float) -> _Level:
    target = _blur(template, blur).astype(np.float64)
    down, across = np.gradient(target, _SPAN / TEMPLATE)
    slopes = np.stack([across.ravel(), down.ravel()], axis=1)
    jacobian = _barycentric(TEMPLATE, _SPAN)[:, :, None] * slopes[:, None, :]
    jacobian = jacobian.reshape(TEMPLATE**2, -1)
    # Projecting the template out ignores how strongly a face shows it: its gain.
    appearance = np.linalg.qr(np.stack([target.ravel(), np.ones(TEMPLATE**2)], axis=1))[0]
    jacobian -= appearance @ (appearance.T @ jacobian)
    penalty = _penalty(stiffness) * TEMPLATE**2
    inverse = np.linalg.inv(jacobian.T @ jacobian + penalty)
    return _Level(blur, target.ravel(), inverse @ jacobian.T, inverse @ penalty)


def _penalty(stiffness: float) -> np.ndarray:
    """K: second differences of the mesh, plus its departure from a similarity transform."""
    identity = np.eye(_VERTICES)
    first, second = np.diff(identity, 1, axis=0), np.diff(identity, 2, axis=0)
    bends = np.vstack([np.kron(identity, second), np.kron(second, identity), np.kron(first, first)])
    rest = rest_mesh()
    motions = [rest, rest[:, ::-1] * [-1, 1], np.zeros_like(rest) + np.array([1, 0])]
    motions.append(motions[-1][:, ::-1])
    similarity = np.linalg.qr(np.stack([motion.ravel() for motion in motions], axis=1))[0]
    moves = np.eye(rest.size)
    shape = _BENDING * np.kron(bends.T @ bends, np.eye(2))
    shape += _STRETCHING * (moves - similarity @ similarity.T)
    return stiffness * shape + _TETHER * moves


def _grid(size: int, span: float) -> np.ndarray:
    ticks = np.linspace(-span / 2, span / 2, size)
    return np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)


@cache
def _barycentric(size: int, span: float) -> np.ndarray:
    """Each pixel's weights on its triangle's corners; outer triangles reach past the mesh."""
    position = (_grid(size, span * (1 - 1 / size)) / _SPAN + 0.5) * (_VERTICES - 1)
    cell = np.clip(position.astype(int), 0, _VERTICES - 2)
    u, v = (position - cell).T
    corner = cell[:, 1] * _VERTICES + cell[:, 0]
    pixel = np.arange(size**2)
    weights = np.zeros((size**2, _VERTICES**2))
    weights[pixel, corner] = 1 - np.maximum(u, v)
    weights[pixel, corner + np.where(u > v, 1, _VERTICES)] = np.abs(u - v)
    weights[pixel, corner + _VERTICES + 1] = np.minimum(u, v)
    return weights
