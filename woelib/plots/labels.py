"""Labels that find a clear place beside their curve, whatever the data and the figure's size."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text

from woelib.checks import Floats

_DIRECTIONS = np.array([(0, 1), (1, 1), (1, 0), (-1, 1), (0, -1), (1, -1), (-1, 0), (-1, -1)])
# Distances from the curve, in ems. Beyond the first, a line leads to the label.
_GAPS = np.array([0.45, 1.5, 3.0, 5.0, 8.0])
_ANCHORS = 25
_CELLS_PER_EM = 4


def _along(points: Floats, spacing: float) -> Floats:
    """Evenly spaced points on a path."""
    lengths = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
    at = np.linspace(0, lengths[-1], int(min(lengths[-1] / spacing, 5000)) + 2)
    return np.column_stack([np.interp(at, lengths, points[:, k]) for k in (0, 1)])


def _ink(line: Line2D, ax: Any, em: float) -> Floats:
    """Where a line puts ink inside the axes, in pixels."""
    points = line.get_transform().transform(line.get_path().vertices)
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) > 1 and line.get_linestyle() != "None":
        points = _along(points, em / _CELLS_PER_EM / 2)
    inside = (points >= ax.bbox.min - 1) & (points <= ax.bbox.max + 1)
    return np.asarray(points[inside.all(axis=1)])


class Label(Text):
    """Text that is placed when it is drawn, since only then are the sizes known."""

    def __init__(self, line: Line2D, text: str, at: float | None, centred: bool) -> None:
        wrapped = "\n".join(fill(part, 24) for part in text.split("\n"))
        super().__init__(text=wrapped, ha="center", va="center", parse_math=False, zorder=5)
        self.set(color=line.get_color(), in_layout=False, clip_on=False)
        self._line, self._at = line, at
        self._ways = np.vstack([(0, 0), _DIRECTIONS]) if centred else _DIRECTIONS
        self._placed_for: object = None
        self._leader: Floats | None = None

    def draw(self, renderer: RendererBase) -> None:
        ax: Any = self.axes
        state = (ax.get_position().bounds, ax.viewLim.bounds, round(ax.figure.get_figwidth(), 1))
        if state != self._placed_for:
            self._place(ax, renderer)
            self._placed_for = state
        if self._leader is not None:
            leader = Line2D(*self._leader.T, transform=ax.transAxes, linestyle="-")
            leader.set(color=self.get_color(), linewidth=float(self.get_fontsize()) / 20)
            leader.draw(renderer)
        super().draw(renderer)

    def _place(self, ax: Any, renderer: RendererBase) -> None:
        em = float(self.get_fontsize()) * ax.figure.dpi / 72
        half = np.divide(self.get_window_extent(renderer).size, 2)
        own = _ink(self._line, ax, em)
        if not len(own):
            own = np.array([ax.transAxes.transform((0.5, 0.5))])
        position = np.linspace(0, 1, min(_ANCHORS, len(own)))
        anchors = own[np.round(position * (len(own) - 1)).astype(int)]
        anchor, gap, way = np.indices((len(anchors), len(_GAPS), len(self._ways))).reshape(3, -1)
        edges = anchors[anchor] + self._ways[way] * (_GAPS[gap] * em)[:, None]
        centres = edges + self._ways[way] * half

        own = own[:0] if len(self._ways) > len(_DIRECTIONS) else own
        others = [_ink(line, ax, em) for line in ax.lines if line is not self._line]
        crossed = _covered([own, *others], centres, half + 0.3 * em, ax, em)
        crowded = _covered(others, centres, half + 1.1 * em, ax, em)
        cost = 40 * np.minimum(crossed, 1) + crossed + 0.4 * crowded + 10 * gap + 0.05 * way
        wanted = 0.7 if self._at is None else self._at
        cost += (2 if self._at is None else 12) * np.abs(position[anchor] - wanted)
        outside = (centres - half < ax.bbox.min + 0.2 * em) | (centres + half > ax.bbox.max)
        cost += 1e4 * outside.any(axis=1)
        texts = list(ax.texts)
        earlier = texts[: texts.index(self)]
        for text in (*earlier, *(t for t in texts if not isinstance(t, Label)), ax.get_legend()):
            if text is not None:
                box = text.get_window_extent(renderer)
                apart = np.abs(centres - (box.min + box.max) / 2) - half - box.size / 2
                cost += 1e4 * (apart < 0.25 * em).all(axis=1)

        best = int(np.argmin(np.round(cost, 6)))
        to_axes = ax.transAxes.inverted().transform
        self.set_position(tuple(to_axes(centres[best])))
        self._leader = to_axes([anchors[anchor[best]], edges[best]]) if gap[best] else None
        self.set_bbox({"fc": "white", "ec": "none", "pad": 0.5} if crossed[best] else None)


def _covered(inks: list[Floats], centres: Floats, half: Floats, ax: Any, em: float) -> Floats:
    """How many inked cells each box covers, from a table of cumulative sums."""
    shape = (ax.bbox.size * _CELLS_PER_EM / em).astype(int) + 2

    def cell(points: Floats) -> Floats:
        index = np.floor((points - ax.bbox.min) * _CELLS_PER_EM / em + 1e-6).astype(int)
        return np.asarray(np.clip(index, 0, shape - 1)).T

    inked = np.zeros(shape + 1, dtype=int)
    for ink in inks:
        inked[tuple(cell(ink) + 1)] = 1
    sums = inked.cumsum(axis=0).cumsum(axis=1)
    (x0, y0), (x1, y1) = cell(centres - half), cell(centres + half) + 1
    return np.asarray(sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0])


def label(
    line: Line2D, text: str | None = None, at: float | None = None, *, centred: bool = False
) -> None:
    """Name a line where it runs. `at`, from 0 to 1, is the preferred place along it.

    A `centred` label may sit on the spot itself, which suits the name of a region.
    """
    ax: Any = line.axes
    words = str(line.get_label()) if text is None else text
    artist = Label(line, words if len(words) <= 48 else f"{words[:47]}…", at, centred)
    artist.set_transform(ax.transAxes)
    ax.add_artist(artist)
