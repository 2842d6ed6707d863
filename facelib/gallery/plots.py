"""Faces per name and the spread of each quality measure, as SVG in the page's own text colour."""

from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd

_WIDTH, _HEIGHT = 200, 60
_BAR = "#3b8bd4"  # Stands out from both white and black.
_BINS = 24
_MOST_BARS = 100
_MEASURES = {
    "size": ("Size in pixels", None),
    "sharpness": ("Sharpness", (0, 1)),
    "yaw": ("Yaw in degrees", (-90, 90)),
    "detector_score": ("Detector score", None),
}


def plots_html(faces: pd.DataFrame) -> str:
    """Small bar charts of the named faces. A measure that no face has is left out."""
    named = faces[faces["name"] != ""]
    if named.empty:
        return ""
    charts = [_names(named["name"].value_counts())]
    for column, (title, span) in _MEASURES.items():
        values = named[column].to_numpy(float) if column in named else np.empty(0)
        if len(values := values[np.isfinite(values)]):
            charts.append(_histogram(title, values, span))
    return f'<div style="display:flex;flex-wrap:wrap;gap:8px 24px">{"".join(charts)}</div>'


def _names(counts: pd.Series) -> str:
    """A bar per name, longest first; of very many names, an even sample in that order."""
    shown = counts.iloc[np.linspace(0, len(counts) - 1, min(len(counts), _MOST_BARS)).astype(int)]
    tips = [f"{name}: {count:,}" for name, count in shown.items()]
    ends = f"most {counts.max():,}", f"median {counts.median():,g}", f"fewest {counts.min():,}"
    return _chart(f"Faces per name ({len(counts):,} named)", shown.to_numpy(), tips, ends)


def _histogram(title: str, values: np.ndarray, span: tuple[float, float] | None) -> str:
    # One giant face must not squeeze all the others into a bar.
    low, high = span or (values.min(), np.quantile(values, 0.99, method="higher"))
    counts, edges = np.histogram(values.clip(low, high), _BINS, (low, high))
    labels = [f"{edge:.3g}" if abs(edge) < 1000 else f"{edge:,.0f}" for edge in edges]
    labels[-1] += "+" if values.max() > high else ""
    tips = [f"{labels[i]} to {labels[i + 1]}: {count:,}" for i, count in enumerate(counts)]
    return _chart(
        f"{title} (median {round(np.median(values), 2):g})", counts, tips, labels[:: _BINS // 2]
    )


def _chart(title: str, counts: np.ndarray, tips: Sequence[str], ticks: Sequence[str]) -> str:
    step = _WIDTH / len(counts)
    heights = np.where(counts, np.maximum(_HEIGHT * counts / counts.max(), 1), 0)
    floor = _HEIGHT + 18
    bars = "".join(
        f'<rect x="{(i + 0.075) * step:.1f}" y="{floor - height:.1f}" width="{0.85 * step:.1f}" '
        f'height="{height:.1f}"><title>{escape(tip)}</title></rect>'
        for i, (height, tip) in enumerate(zip(heights, tips, strict=True))
    )
    labels = "".join(
        f'<text x="{place * _WIDTH / 2}" y="{floor + 13}" text-anchor="{anchor}">{tick}</text>'
        for place, (anchor, tick) in enumerate(zip(("start", "middle", "end"), ticks, strict=True))
    )
    return (
        f'<svg width="{_WIDTH}" height="{floor + 17}" role="img" aria-label="{title}" '
        f'fill="currentColor" font-family="sans-serif" font-size="11"><text y="11">{title}</text>'
        f'<g fill="{_BAR}">{bars}</g><path d="M0 {floor}.5h{_WIDTH}" stroke="currentColor"/>'
        f"{labels}</svg>"
    )
