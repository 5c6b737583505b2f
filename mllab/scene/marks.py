"""The vocabulary of pictures. Positions are in a panel's own units; sizes are pixels at 16 px text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, Literal

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.scene.geometry import Bounds
from mllab.scene.places import Places
from mllab.text import Words


class Role(IntEnum):
    """Colours by meaning. They are negative so that one array can mix them with class indices."""

    NONE = -1  # no class, or no cluster yet
    INK = -2
    ACCENT = -3
    MUTED = -4
    FAINT = -5
    WARNING = -6
    PAPER = -7
    NOISE = -8  # drawn as a cross


SHADES = 9  # colours for amounts, which follow the roles


def shade(share: Floats) -> Ints:
    """The colours for values from 0 to 1."""
    return -len(Role) - 1 - np.rint(np.clip(share, 0, 1) * (SHADES - 1)).astype(int)


Colour = int | Ints  # a role or class index, for the whole mark or for each item
Size = float | Floats
Shape = Literal["class", "circle", "square", "triangle", "diamond", "star", "cross", "ring"]
# How a mark arrives: its items slide there, its lines draw themselves, it fades in, or it just appears.
Motion = Literal["glide", "grow", "fade", "cut"]


@dataclass(frozen=True)
class Drag:
    """Binds a mark to a parameter. A drag stops at the ends of the parameter's range."""

    parameter: str
    rewind: bool = False  # go back to the first step when the drag begins
    # For a rule: the parameter takes values[i], where i is the number of edges below the rule.
    edges: tuple[float, ...] = ()
    values: tuple[float, ...] = ()
    notch: float = 0.0  # dragged numbers are multiples of this
    within: tuple[float, float] = (-1e100, 1e100)  # and stay between these
    row: int = 0  # bars are this row of a Grid
    shares: bool = False  # the other bars give way, so that the row sums to 1; it needs a notch
    column: int | None = None  # points move only sideways, and their x are this column of a Grid
    along_line: bool = False  # on a number line, a place is its x alone


@dataclass(frozen=True, eq=False, kw_only=True)
class Mark:
    key: str  # stable from step to step: marks with one key are tweened into each other
    colour: Colour = Role.INK
    opacity: float = 1.0
    motion: Motion = "glide"
    gliding: ClassVar[tuple[str, ...]] = ()  # the fields that are interpolated


@dataclass(frozen=True, eq=False, kw_only=True)
class Cloud(Mark):
    """The data set's own points, one item a row. The window has their positions, unless `places` gives others."""

    key: str = "data"
    places: Places | None = None
    shrink: float = 1.0  # the points' size, against the usual
    hollow: Bools | None = None
    dimmed: Bools | None = None
    blend: Ints | None = None  # rows × colours: shares out of 255, mixed over `colour`
    # Normalisation: a point is drawn at (xy - offset) / scale.
    offset: tuple[float, float] = (0.0, 0.0)
    scale: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Points(Mark):
    xy: Floats
    size: Size = 10.0
    shape: Shape = "circle"
    hollow: bool = False
    outlined: bool = False
    text: Sequence[str] = ()  # a character or two inside each
    drag: Drag | None = None
    gliding = ("xy",)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segments(Mark):
    start: Floats  # for each end, or one place for all
    end: Floats
    width: Size = 1.5
    dashed: bool = False
    arrow: bool = False
    gliding = ("start", "end")

    def __post_init__(self) -> None:
        if self.start.ndim == 1:
            object.__setattr__(self, "start", np.tile(self.start, (len(self.end), 1)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Paths(Mark):
    """Polylines: trails and curves."""

    lines: Sequence[Floats]
    width: float = 1.5  # 0 is a hairline
    dashed: bool = False
    motion: Motion = "cut"


@dataclass(frozen=True, eq=False, kw_only=True)
class Regions(Mark):
    polygons: Sequence[Floats]
    fill: float = 1.0  # 1 is the theme's usual tint
    outline: float = 0.0
    motion: Motion = "fade"


@dataclass(frozen=True, eq=False, kw_only=True)
class Cells(Mark):
    """The Voronoi cells of some sites, whose borders move as the sites glide."""

    sites: Floats
    gliding = ("sites",)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ellipses(Mark):
    """The unit circle under each matrix in `axes`, moved to each centre."""

    centres: Floats
    axes: Floats  # n × 2 × 2
    width: float = 2.0
    fill: float = 0.0
    dashed: bool = False
    gliding = ("centres", "axes")


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Mark):
    """With `drag`, each stands in a track as tall as `drag.within` allows. A click flips a bar of one notch."""

    x: Floats
    height: Floats
    width: float = 0.8
    base: float = 0.0
    drag: Drag | None = None
    gliding = ("x", "height")


@dataclass(frozen=True, eq=False, kw_only=True)
class Labels(Mark):
    """Text at points. A label that would cover an earlier one is left out until the user zooms in."""

    xy: Floats
    text: Sequence[Words]
    size: float = 14.0
    anchor: Literal["centre", "above", "below", "left", "right"] = "centre"
    boxed: bool = False  # a node of a diagram
    bold: bool = False
    folds: Sequence[tuple[str, bool] | None] = ()  # what a click on each opens (True) or closes
    gliding = ("xy",)


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule(Mark):
    """A line across the whole panel."""

    at: float
    vertical: bool = False
    text: Words = ""
    drag: Drag | None = None
    gliding = ("at",)


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Mark):
    """Text in a grid of tinted cells. Rows run down from `top`; `colour` is one tint, or one a cell."""

    cells: Sequence[Sequence[Words]]
    edges: Sequence[float]  # the x of each column's left side, and of the last one's right
    top: float = 0.0
    height: float = 1.0  # of a row
    colour: Colour = Role.PAPER
    strength: Size = 1.0  # of the tint
    header: bool = False
    faint: Bools | None = None  # rows
    size: float = 16.0  # at most: text shrinks with the rows
    text_share: float = 0.68  # of a row's height
    motion: Motion = "cut"

    @property
    def bounds(self) -> Bounds:
        return Bounds(self.edges[0], self.edges[-1], self.top - self.height * len(self.cells), self.top).scaled(
            1.03, 1.03
        )


Shading = Literal["classes", "heat", "signed", "grey"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Raster(Mark):
    """A grid of values, first row at the bottom: a matrix, a heat map or a sampled field.

    "classes" tints each cell in `colour` by a strength from 0 to 1; "heat" and "grey" run from 0 to 1 and
    "signed" from -1 to 1. NaN is left blank.
    """

    values: Floats
    bounds: Bounds
    shading: Shading = "heat"
    smooth: bool = True
    framed: bool = False
    contours: Floats | None = None  # one line, broken by rows of NaN
    motion: Motion = "fade"


@dataclass(frozen=True, eq=False, kw_only=True)
class Field(Mark):
    """A function of the plane. The engine samples it over the viewport into a Raster.

    With `levels`, `at` gives one value a point, shaded and contoured by those levels. Without, it
    gives a score for each class, and the best one wins. `colour` may give each class its colour.
    """

    at: Callable[[Floats], Floats]
    levels: Floats | None = None
    soft: bool = False  # the scores are probabilities, and the tint shows how sure they are
    motion: Motion = "fade"


@dataclass(frozen=True, eq=False, kw_only=True)
class Contours(Field):
    """Only a field's lines: its levels, or the borders between its classes. The engine turns it into Paths."""

    width: float = 2.0
    dashed: bool = False


def each(value: Colour | Size, n: int) -> np.ndarray:
    """A mark's colour or size, once for each of its items."""
    return value if isinstance(value, np.ndarray) and value.shape == (n,) else np.full(n, value)
