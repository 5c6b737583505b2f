"""What a lesson declares about itself. The window needs only this, and never imports an algorithm."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Literal

from mllab.arrays import Rng
from mllab.catalogue import Entry
from mllab.data.dataset import MAX_ROWS, Dataset, no_points
from mllab.data.textbooks import Book
from mllab.lessonkit.parameters import NONE, Choice, Corpus, Integer, Number, Page, Parameter, Series, Values
from mllab.lessonkit.settings import LessonSettings
from mllab.lessonkit.structures import World
from mllab.scene.frame import PLANE, Panel
from mllab.text import InputError, Text, Words, join, listed, number, tr

SEED = Integer("seed", tr("Seed"), tr("The same seed gives the same run."), 0, 0, 2**32 - 1)


class Preparation(LessonSettings):
    """How the data is prepared: every lesson that takes points has these."""

    normalise = Choice(
        "normalise",
        tr("Normalise"),
        tr("Rescale each column, so that none dominates a distance because of its unit."),
        "none",
        {"none": tr("No"), "minmax": tr("Min-max"), "zscore": tr("Z-score")},
        for_coordinates=True,
        refits=True,
    )
    missing = Choice(
        "missing",
        tr("Missing values"),
        tr("Filling gives a gap the training rows' mean, or in a nominal column their commonest value."),
        "leave",
        {"leave": tr("As they are"), "fill": tr("Fill in")},
    )
    coding = Choice(
        "coding",
        tr("Nominal columns"),
        tr("A lesson that needs numbers gets a column for each value: 1 where a row has it, and otherwise 0."),
        "indicators",
        {"indicators": tr("As 0 and 1"), "none": tr("Leave out")},
        refits=True,
    )
    sample = Integer(
        "sample",
        tr("Sample size"),
        tr("Use this many random rows; 0 uses all."),
        0,
        0,
        MAX_ROWS,
        (0, 2000),
        zero=tr("all"),
    )
    holdout = Number(
        "holdout",
        tr("Hold-out share"),
        tr("The share of rows kept from the algorithm, for testing. They are drawn hollow."),
        0.0,
        0,
        0.9,
        zero=NONE,
    )
    train_share = Number(
        "train_share",
        tr("Share used to train"),
        tr("Train on this share of the training rows; the test rows stay the same. Sweep it for a learning curve."),
        1.0,
        0.001,
        1,
        (0.1, 1),
    )


PREPARATION = Preparation.parameters()


@dataclass(frozen=True)
class Preset:
    id: str
    title: Text
    why: Text  # what to watch for, and the reason for it
    values: Values = field(default_factory=dict)
    data: Callable[[], Dataset] | None = None  # None: the lesson's default
    seed: int | None = None
    fails: bool = False  # it shows the method failing or misleading
    book: Book | None = None  # whose worked example it is; its title then starts with the author and the place

    @property
    def note(self) -> Words:
        return join(self.why, tr("From {book}.", book=self.book.credit)) if self.book else self.why


@dataclass(frozen=True)
class Card:
    idea: Text
    strengths: Text
    limits: Text
    cost: Text
    origin: Text


@dataclass(frozen=True)
class Score:
    """A measure that is shown with every step that has it."""

    name: str
    label: Words
    format: Callable[[float], str] = number


@dataclass(frozen=True)
class Exercise:
    """How a worksheet gets small inputs that differ. The run's seed is always drawn afresh."""

    phases: tuple[str, ...] = ()  # whose questions a worksheet takes in turn; by default, any
    data: Callable[[Rng], Dataset] | None = None  # by default, some rows of the lesson's own
    values: Callable[[Rng], Values] = lambda rng: {}
    pictured: bool = True  # a worksheet prints the first panel beside the lesson's own questions
    performed: "Exercise | None" = None  # the lesson has `turns`, and this makes inputs to perform it on


@dataclass(frozen=True, eq=False, kw_only=True)
class About:
    settings: type[LessonSettings]
    pseudocode: tuple[tuple[int, Text], ...]  # indentation and text
    panels: tuple[Panel, ...]
    presets: tuple[Preset, ...]
    card: Card
    scores: tuple[Score, ...]
    data: Callable[[], Dataset] = no_points
    max_rows: int = 0
    # "classes" needs a label; "table" also takes nominal columns and missing values; "values" is regression.
    # With "nothing", all input is in the parameters, and there is no plane to draw on.
    # "pair" is the two drawn columns alone. "anything" is every column and row, with the drawn columns first.
    takes: Literal["points", "pair", "classes", "table", "values", "anything", "nothing"] = "points"
    least_columns: int = 1  # of numbers, once the nominal ones are coded
    takes_distances: bool = False  # it needs only the distances between rows, so a matrix of them will do
    by_column: bool = False  # its pictures are of single columns, and never of principal components
    suggests: Callable[[Dataset], Values] = lambda data: {}  # what the window sets on opening such data
    uses_data_with: Values = field(default_factory=dict)  # it ignores the data without these values
    seed: int = 0
    shared_source: tuple[str, ...] = ()  # modules that students read after algorithm.py
    exercise: Exercise = Exercise()
    rare: tuple[str, ...] = ()  # parameters that the window folds away

    @cached_property
    def own_parameters(self) -> tuple[Parameter, ...]:
        return self.settings.parameters()

    @cached_property
    def parameters(self) -> Mapping[str, Parameter]:
        return {p.name: p for p in (*self.own_parameters, *self.preparation)}

    @property
    def preparation(self) -> tuple[Parameter, ...]:
        return () if self.takes == "nothing" else PREPARATION

    @property
    def has_plane(self) -> bool:
        """Whether its rows are shown as points, which can be drawn and dragged."""
        return any(panel.key == PLANE for panel in self.panels)

    @property
    def corpus(self) -> Corpus | None:
        return next((p for p in self.own_parameters if isinstance(p, Corpus)), None)

    def input(self, values: Values) -> Parameter | None:
        """The parameter that an opened file or a pasted text goes to."""
        return next(
            (p for p in self.own_parameters if isinstance(p, Page | World | Series) and p.applies(values)), None
        )

    def defaults(self) -> dict[str, object]:
        return {name: p.default for name, p in self.parameters.items()}

    def uses_data(self, values: Values) -> bool:
        return self.takes != "nothing" and all(values[name] == value for name, value in self.uses_data_with.items())

    def parameter(self, name: str) -> Parameter:
        if name not in self.parameters:
            names = listed(self.parameters)
            raise InputError(tr("This lesson has no parameter “{name}”. It has: {names}.", name=name, names=names))
        return self.parameters[name]

    def preset(self, name: str) -> Preset:
        for preset in self.presets:
            if preset.id == name:
                return preset
        names = listed(p.id for p in self.presets)
        raise InputError(tr("This lesson has no preset “{name}”. It has: {names}.", name=name, names=names))


def load_about(entry: Entry) -> About:
    about: About = import_module(f"{entry.package}.about").ABOUT
    return about
