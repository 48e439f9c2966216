"""A block that is ready to be drawn, and a helper that draws on matplotlib axes in points."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D

from accviz._blocks.charts import percent_ticks
from accviz._render.figure.lettering import BODY, LEADING, SMALL, literal, shortened, width_of

BLUE, TEAL, ORANGE, PURPLE, PINK = "#2563c9", "#0b8577", "#d2550a", "#7d4fc4", "#b8327a"
INK, MUTED, YELLOW = "#1c2230", "#5b6472", "#f2c230"

# The colour of each tone, much as on the page.
TONES = (BLUE, TEAL, ORANGE, PURPLE, PINK, "#b08a00", "#2aa5d6", "#7a4a21", "#6aa52e", MUTED)
DASHED = (0, (3, 3))

Style: TypeAlias = dict[str, Any]

# Widths in points: the whole report's, and the least of a drawing that shares its row with another.
WHOLE = 520.0
HALF = 220.0

# The height of a line of a table.
PITCH = 15.0


@dataclass(frozen=True)
class Drawing:
    """A block ready to paint, and the room in points that it needs at full size."""

    paint: Callable[[Pen], None]
    width: float
    height: float
    _: KW_ONLY
    has_ticks: bool = False  # it is a `Pen.chart`, with labels left of its axes and under them
    folded: tuple[float, float] | None = None  # another width and height that would do
    title: str = ""
    question: str = ""  # a block gives only what it has to add to its section's


class Pen:
    """Draws on axes in points from their top left, shrunk by `scale` where room is short."""

    def __init__(self, ax: Axes, width: float, height: float, scale: float) -> None:
        self.ax, self.scale = ax, scale
        self.width, self.height = width / scale, height / scale
        to_axes = Affine2D().scale(1 / self.width, -1 / self.height).translate(0, 1)
        self.points = to_axes + ax.transAxes
        *backdrop, opacity = to_rgba(ax.figure.get_facecolor())
        is_dark = opacity > 0.5 and sum(backdrop) < 1.2
        self.ink, self.muted = ("#e8ebf0", "#a3acba") if is_dark else (INK, MUTED)
        self.faint = to_rgba(self.muted, 0.16)

    def write(
        self, x: float, y: float, text: str, size: float = BODY, bold: bool = False, **style: Any
    ) -> None:
        """Write text, by default from `x` and centred on `y`."""
        defaults: Style = {"color": self.ink, "va": "center_baseline", "transform": self.points}
        lettering = literal(text, size * self.scale, bold)
        self.ax.text(x, y, text, **(defaults | lettering | style))

    def note(self, x: float, y: float, text: str, **style: Any) -> None:
        """Write text in small grey print."""
        self.write(x, y, text, SMALL, color=self.muted, **style)

    def write_lines(
        self, x: float, y: float, lines: Sequence[str], size: float = BODY, **style: Any
    ) -> None:
        """Write lines one under another, with the first centred on `y`."""
        for i, line in enumerate(lines):
            self.write(x, y + size * LEADING * i, line, size, **style)

    def write_centred(self, x: float, y: float, lines: Sequence[str], **style: Any) -> None:
        """Write lines that are together centred on `y`."""
        self.write_lines(x, y - (len(lines) - 1) / 2 * BODY * LEADING, lines, **style)

    def box(self, x: float, y: float, width: float, height: float, colour: Any) -> None:
        """Fill a rectangle that starts at `x` and is centred on `y`."""
        box = Rectangle((x, y - height / 2), width, height, facecolor=colour, linewidth=0)
        box.set(transform=self.points, zorder=0.5)
        self.ax.add_artist(box)

    def line(self, xs: Any, ys: Any, colour: Any, width: float = 0.6, **style: Any) -> None:
        """Join points of data."""
        defaults: Style = {
            "linestyle": "-",
            "marker": "",
            "solid_capstyle": "butt",
            "clip_on": False,
        }
        self.ax.plot(
            xs, ys, color=colour, linewidth=width * self.scale, scalex=False, scaley=False,
            **(defaults | style),
        )  # fmt: skip

    def dots(self, xs: Any, ys: Any, colour: Any, size: float = 4.5, **style: Any) -> None:
        """Mark points of data."""
        defaults: Style = {"linestyle": "", "marker": "o", "markeredgewidth": 0, "zorder": 4}
        self.line(xs, ys, colour, markersize=size * self.scale, **(defaults | style))

    def span(self, low: float, high: float, left: float, right: float) -> None:
        """Set the x limits so that `low` and `high` lie `left` and `right` points from the left."""
        per_point = (high - low) / (right - left)
        self.ax.set_xlim(low - left * per_point, high + (self.width - right) * per_point)

    def sheet(self) -> None:
        """Hide the frame, and make the data's units points."""
        self.ax.set_axis_off()
        self.ax.set(xlim=(0, self.width), ylim=(self.height, 0))

    def chart(
        self,
        low: float,
        high: float,
        ticks: dict[float, str],
        labels: tuple[str, str],
        key: float,
        heights: tuple[float, float] = (0, 1),
        gridlines: dict[float, str] | None = None,
    ) -> None:
        """Frame a chart of shares between two `heights`, with `key` points free at its right.

        `gridlines` gives each line's height and label, where the heights are not the shares.
        """
        ax, right, (least, most) = self.ax, self.width - key, heights
        self.span(low, high, 0, right)
        ax.set_facecolor("none")
        ax.grid(False)
        ax.minorticks_off()
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0, pad=4 * self.scale, labelcolor=self.muted)
        gridlines = gridlines or dict(percent_ticks(*np.linspace(least, most, 5).tolist()))
        for height in gridlines:
            self.line([low, high], [height, height], self.faint, zorder=0.4)

        at, texts = list(ticks), list(ticks.values())
        needed = max(width_of(text, SMALL) for text in texts) + 5
        step = int(np.ceil(needed / (np.diff(at).min(initial=high - low) * right / (high - low))))
        first = len(at) // 2 % step if step > 1 and at[0] > low else 0  # keep the middle one
        small = literal("", SMALL * self.scale)
        ax.set_xticks(at[first::step], texts[first::step], **small)
        ax.set_yticks(list(gridlines), list(gridlines.values()), **small)
        ax.set_ylim(least - 0.02 * (most - least), most + 0.03 * (most - least))
        across, size = shortened(labels[0], self.width, SMALL), SMALL * self.scale
        up = shortened(labels[1], self.height, SMALL)
        style: Style = {"color": self.muted, "labelpad": 3 * self.scale}
        ax.set_xlabel(across, x=right / self.width / 2, **style, **literal(across, size))
        ax.set_ylabel(up, **style, **literal(up, size))


def zoomed_start(shares: Sequence[float]) -> float:
    """Return where a scale that ends at 100% starts: a multiple of 10% that no share is under."""
    return min(float(np.floor(10 * np.nanmin([1, *shares]))) / 10, 0.9)
