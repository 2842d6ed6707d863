"""The one look of every figure."""

import io
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from PIL import Image

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, GREY = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
    "#F0E442",
    "#666666",
)


def use_theme(*, for_print: bool = True) -> None:
    """Set matplotlib's defaults, which seaborn and pandas follow."""
    mpl.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.grid": True,
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.figsize": (6.4, 3.8),
            "font.size": 10,
            "grid.color": "#E6E6E6",
            "image.cmap": "viridis",
            "legend.fontsize": 9,
            "legend.frameon": False,
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
            "pdf.fonttype": 42 if for_print else 3,  # Type 3 is quick, but publishers refuse it.
        }
    )


def to_png(figure: Figure, footnote: str) -> bytes:
    """The figure with `footnote` below it, in 256 colours to keep the reports small."""
    for earlier in [text for text in figure.texts if text.get_gid() == "footnote"]:
        earlier.remove()
    figure.text(0.005, -0.01, footnote, color=GREY, fontsize=8, va="top", wrap=True, gid="footnote")
    # Laid out once and for all, since `savefig` would otherwise draw each file twice.
    FigureCanvasAgg(figure)
    figure.set_dpi(110)
    if figure.axes and (layout := figure.get_layout_engine()):
        layout.execute(figure)
    drawn, packed = _saved(figure, format="tiff", facecolor="white"), io.BytesIO()
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(packed, "PNG")
    return packed.getvalue()


def to_pdf(figure: Figure) -> bytes:
    """The figure as `to_png` left it. Without a date, the same figure gives the same bytes."""
    return _saved(figure, format="pdf", metadata={"CreationDate": None}).getvalue()


def _saved(figure: Figure, **options: Any) -> io.BytesIO:
    file = io.BytesIO()
    with mpl.rc_context({"figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)
        figure.savefig(file, dpi=110, bbox_inches=figure.get_tightbbox().padded(0.1), **options)
    return file
