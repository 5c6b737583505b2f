"""A frame is everything shown for one step: a plot in each panel, the explanation, and in practice a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Colour, Mark, Role, Shape
from mllab.text import Words, listed, number, say, tr
from mllab.text.messages import Joined

PLANE = "plane"  # the key of the panel that holds the data and takes the drawing tools
Facts = Sequence[Sequence[Words]]  # rows of cells, whose first row and column are headings
SIDE = "panel:"


@dataclass(frozen=True)
class Panel:
    """A place on the canvas. It is left out while its plot has no marks."""

    key: str
    title: Words = ""
    row: int = 0
    width: float = 1.0  # shares of the row
    height: float = 1.0  # shares of the canvas; the tallest panel of a row counts
    # "equal" where distance matters; "near" is equal unless the two spans differ a lot.
    aspect: Literal["equal", "near", "free"] = "free"
    tailored: bool = False  # the lesson draws it to suit the view, so another view needs another frame
    # It is the main picture, or one of a linked pair: always, or in these phases. A lesson's first panel always is,
    # unless it says otherwise. The others are side charts, which fold away where room is short.
    leads: bool | tuple[str, ...] = False
    needs: float = 150.0  # the height at which it can be read, at 16-pixel text

    def leads_in(self, phase: str, first: bool) -> bool:
        return phase in self.leads if isinstance(self.leads, tuple) else self.leads or first

    def locks(self, bounds: Bounds) -> bool:
        """Whether a unit is equally long both ways."""
        return self.aspect == "equal" or (self.aspect == "near" and 0.5 < bounds.width / bounds.height < 2)

    def visible(self, bounds: Bounds, width: float, height: float) -> Bounds:
        """What a picture of this size shows when asked for `bounds`."""
        return bounds.squared(width, height) if self.locks(bounds) else bounds


@dataclass(frozen=True)
class Axis:
    name: Words = ""
    log: bool = False  # the plot's coordinates are powers of ten
    whole: bool = False  # ticks at whole numbers only
    positive: bool = False  # no ticks below zero
    percent: bool = False  # shares of one, with no ticks above it


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    text: Words
    colour: int
    shape: Shape | Literal["line", "dashes"] = "class"
    hollow: bool = False


@dataclass(frozen=True)
class Spot:
    """A box or a grid of cells in a diagram, which a term can be tied to."""

    bounds: Bounds
    rows: int = 1
    columns: int = 1
    colour: Colour = Role.ACCENT


@dataclass(frozen=True)
class Link:
    """A click in this part of a plot sets these values. With a seed, it opens that run in a sweep's place."""

    area: Bounds
    values: Mapping[str, Any]
    seed: int | None = None


@dataclass(frozen=True)
class Painting:
    """A stroke over this area puts the tile into the cells of a `World` that it crosses."""

    parameter: str
    area: Bounds
    tile: str


@dataclass(frozen=True)
class Wiring:
    """A drag from one node to another adds or removes that link of a `Graph`. One to an empty place adds a node."""

    parameter: str
    nodes: tuple[tuple[str, Bounds], ...]


@dataclass(frozen=True, eq=False)
class Plot:
    marks: Sequence[Mark]
    bounds: Bounds
    x: Axis | None = None
    y: Axis | None = None
    legend: Sequence[Key] = ()
    title: Words = ""  # in place of the panel's
    drawable: bool = True  # False where the plane shows something other than the points
    spots: Mapping[str, Spot] = field(default_factory=dict)
    stretched: bool = False  # it fills its panel, even one whose axes are otherwise equal
    links: Sequence[Link] = ()
    editing: Painting | Wiring | None = None

    def link_at(self, at: "Pointer") -> Link | None:
        return next((k for k in self.links if k.area.x0 <= at.x <= k.area.x1 and k.area.y0 <= at.y <= k.area.y1), None)


NO_PLOT = Plot([], Bounds(0, 1, 0, 1))  # its panel takes no room


@dataclass(frozen=True)
class Row:
    cells: Sequence[Words | float]
    colour: int | None = None
    chosen: bool = False


class Contest(NamedTuple):
    """Says that a table's chosen row won by this column."""

    column: int
    highest: bool


LOWEST, HIGHEST = Contest(-1, False), Contest(-1, True)


@dataclass(frozen=True)
class Table:
    title: Words
    header: Sequence[Words]
    rows: Sequence[Row]
    contest: Contest | None = None


@dataclass(frozen=True, eq=False)
class Lit:
    """The items in a picture that a term measures."""

    panel: str
    key: str
    items: Ints
    colour: int
    marks: Sequence[Mark]  # that light them up
    pick: bool = False


def tie_colour(number: int) -> str:
    """Stands in a formula for the colour of its tie of this number, which the theme decides."""
    return f"#0101{number:02x}"


def tie_number(colour: str) -> int | None:
    return int(colour[5:], 16) if colour.startswith("#0101") else None


@dataclass(frozen=True)
class Explanation:
    heading: Words
    caption: Words
    line: int  # of the pseudocode, from 1
    symbols: Sequence[str] = ()  # the formula, in LaTeX, one string a line
    filled: Sequence[str] = ()  # the same with this step's numbers
    table: Table | None = None
    work: Sequence[tuple[str, str]] = ()  # each piece of arithmetic in `filled` and its result, in Python's syntax
    ties: Sequence[Lit] = ()


@dataclass(frozen=True, eq=False)
class Option:
    text: Words
    right: bool  # several are, in a tie
    places: Floats | None = None  # a click on the plane near any of them picks it


class Slip(NamedTuple):
    """A wrong answer that a common mistake leads to."""

    value: float
    words: Words


@dataclass(frozen=True)
class Blank:
    """A number to type. Both of its values are accepted."""

    name: Words
    value: float  # the algorithm's
    by_hand: float  # from the rounded numbers in the question
    digits: int = 2  # the fewest significant digits that it may be rounded to
    percent: bool = False  # its values are in per cent, and the share is accepted too
    slips: Sequence[Slip] = ()

    @property
    def solved(self) -> Words:
        return Joined((self.name, number(self.by_hand, self.digits + 1) + "%" * self.percent), (" = ", " = "))


@dataclass(frozen=True, eq=False)
class Place:
    """Where a question's blanks lie on the plane, so that a click or a drag may answer it."""

    xy: Floats
    reach: Floats  # how far off it may be, along x and y; infinite along an axis that is not asked
    start: Floats | None = None  # where the thing to drag is

    def holds(self, xy: Floats) -> bool:
        return bool(np.hypot(*((xy - self.xy) / self.reach)) <= 1)


@dataclass(frozen=True, eq=False)
class Question:
    """What a student is asked before a step is shown, with all that the answer needs. It has options or blanks."""

    prompt: Words
    working: Words  # how the answer is reached
    plots: Mapping[str, Plot]  # shown in place of the step's own; the other panels are put away
    options: Sequence[Option] = ()
    blanks: Sequence[Blank] = ()
    facts: Facts = ()
    marks: Sequence[Mark] = ()  # on the plane, and still there in the worked step
    symbols: Sequence[str] = ()  # the formula, for a sheet
    filled: Sequence[str] = ()  # the lines with their blanks, in LaTeX
    place: Place | None = None
    picks: int = 1  # how many options make an answer; 0 for any number
    sets: Sequence[frozenset[int]] = ()  # the right answers, the run's own first; without them, any right option is
    either: frozenset[int] = frozenset()  # options that are tied between being in the answer and not
    pick: tuple[str, int] | None = None  # the item that the worked step is to work, as in a View
    same_work: bool = False  # the step's own lines are the working
    general: bool = False  # it was made from the step's telling, and not by the lesson

    def accepts(self, chosen: frozenset[int]) -> bool:
        if self.sets:
            return any(chosen - self.either == right - self.either for right in self.sets)
        return len(chosen) == 1 and self.options[min(chosen)].right

    def named(self, chosen: frozenset[int]) -> Words:
        return listed(self.options[i].text for i in sorted(chosen)) if chosen else tr("none")

    @property
    def answer(self) -> Words:
        if self.sets:
            return Joined(tuple(map(self.named, self.sets[:4])), ("; or ", "；或 "))
        right = tuple(option.text for option in self.options if option.right)
        return Joined(right, (" or ", " 或 ")) if right else listed(blank.solved for blank in self.blanks)

    @property
    def precision(self) -> Words:
        digits = max(blank.digits for blank in self.blanks)
        return tr("If you round, keep {n} significant digits or more.", n=digits)

    @property
    def wording(self) -> str:
        """What tells it from another question."""
        return say(listed([self.prompt, self.working, *(cell for row in self.facts for cell in row)]))

    def option_at(self, pointer: "Pointer") -> int | None:
        placed = [(i, xy) for i, o in enumerate(self.options) if o.places is not None for xy in o.places]
        if pointer.panel != PLANE or not placed:
            return None
        nearest = pointer.nearest(np.array([xy for _, xy in placed]))
        return None if nearest is None else placed[nearest][0]

    def marked(self, plots: Mapping[str, Plot], more: Sequence[Mark] = ()) -> dict[str, Plot]:
        return {k: replace(p, marks=[*p.marks, *self.marks, *more]) if k == PLANE else p for k, p in plots.items()}


@dataclass(frozen=True, eq=False)
class Frame:
    step: int  # from 0
    plots: Mapping[str, Plot]
    explanation: Explanation
    scores: Sequence[tuple[Words, str]] = ()
    notes: Sequence[Words] = ()  # about the data: rows left out, columns not drawn
    sampled: bool = False  # it was made for one view, and another needs another frame
    race: Floats | None = None  # a search's best value so far, against evaluations
    question: Question | None = None  # in practice, what is asked before the step is shown
    unscored: Sequence[tuple[Words, Words]] = ()  # the lesson's scores that this step lacks, each with the reason
    phase: str = ""
    turns: Sequence[Question] = ()  # in practice on a small input, what the student does to perform the step


@dataclass(frozen=True)
class Port:
    """A panel's size in pixels, and where the user has panned or zoomed to."""

    width: float = 800.0
    height: float = 600.0
    bounds: Bounds | None = None
    scale: float = 1.0  # pixels to one pixel at 16-pixel text


@dataclass(frozen=True)
class View:
    ports: Mapping[str, Port] = field(default_factory=dict)
    fine: bool = True
    folds: tuple[tuple[str, bool], ...] = ()  # what the user has opened (True) or closed, the latest last
    practice: bool = False  # frames come with their questions
    picked: tuple[str, int] | None = None  # the key and the item that the user clicked, to have it worked

    def port(self, panel: str) -> Port:
        return self.ports.get(panel, Port())


@dataclass(frozen=True)
class Viewpoint:
    """The part of a view that the user chose, whatever the size of the screen."""

    cameras: Mapping[str, Bounds] = field(default_factory=dict)
    enlarged: str | None = None
    folds: tuple[tuple[str, bool], ...] = ()  # a tree's nodes, and side charts under SIDE + their key
    picked: tuple[str, int] | None = None  # as a View's
    by_round: bool = False  # compared panes are lined up by round, and the step counts their joint timeline

    @property
    def opened(self) -> dict[str, bool]:
        """The side charts that the user has opened or closed."""
        return {name.removeprefix(SIDE): state for name, state in self.folds if name.startswith(SIDE)}

    @property
    def nodes(self) -> tuple[tuple[str, bool], ...]:
        return tuple(fold for fold in self.folds if not fold[0].startswith(SIDE))


@dataclass(frozen=True)
class Pointer:
    """Where the cursor is, in the units of the panel under it."""

    panel: str
    x: float
    y: float
    pixel: tuple[float, float] = (0.01, 0.01)  # the width and height of one pixel

    @property
    def xy(self) -> Floats:
        return np.array([[self.x, self.y]])

    def nearest(self, xy: Floats, within: float = 30.0) -> int | None:
        """The point closest to the cursor on screen, if it is within so many pixels."""
        distance = np.nan_to_num(np.hypot(*((xy - self.xy) / self.pixel).T), nan=np.inf)
        return int(distance.argmin()) if len(xy) and distance.min() <= within else None


@dataclass(frozen=True, eq=False)
class Probe:
    """The model's answer at the cursor, and marks that light up what belongs to it in each panel."""

    text: Sequence[Words]
    marks: Mapping[str, Sequence[Mark]] = field(default_factory=dict)
