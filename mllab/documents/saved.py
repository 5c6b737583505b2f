"""The .mllab file: an experiment, and where the user was in it. docs/files.md describes the format."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from mllab import catalogue
from mllab.data.dataset import Column, Dataset, Kind, Picture
from mllab.data.reading.options import check_size
from mllab.disk import checked_file, file_errors, writing
from mllab.documents.experiment import MOST_PANES, Experiment, Setup
from mllab.documents.sweep import MOST_RUNS, Sweep, Varied
from mllab.lessonkit.about import SEED, load_about
from mllab.lessonkit.pacing import Stretch
from mllab.lessonkit.schedule import MOST_CHANGES
from mllab.scene.frame import Viewpoint
from mllab.scene.geometry import Bounds
from mllab.text import InputError, Text, Words, say, tr

LAST = 2**31  # as a step: the last one, once the run has ended
SUFFIX, FORMAT, VERSION = ".mllab", "mllab-experiment", 2
PAPER, KEY = "mllab-assignment", "mllab-key"
ELSEWHERE = {
    PAPER: tr("“{name}” is a student's assignment. Open it in the window, or with mllab answer."),
    KEY: tr("“{name}” is an assignment's key. Open it in the window, or give it to mllab grade."),
}
NO_EXPERIMENT = tr("“{name}” is not an ML Lab experiment.")
DAMAGED = tr("“{name}” is damaged, cut short or not an experiment ({error}).")
PRESET = "preset:"
SELDOM = ("target", "split", "guessed", "kind", "edges", "picture")  # of a data set
MAX_BYTES = 1000 * 2**20  # more than the largest data set can take


@dataclass(frozen=True)
class Saved:
    experiment: Experiment
    step: int = 0  # from 0, or LAST
    viewpoint: Viewpoint = field(default_factory=Viewpoint)
    pins: tuple[str, ...] | None = None  # what the presenter's strip holds: parameters, and presets after PRESET

    @property
    def name(self) -> Words:
        return self.experiment.data.name

    def without_programs(self) -> "Saved":
        plain = self.experiment.without_programs()
        return self if plain is self.experiment else Saved(plain, 0, Viewpoint())

    @property
    def cells(self) -> int:
        return self.experiment.data.cells


class _Stamp(msgspec.Struct):
    format: str = ""
    version: int = 0


class _Column(msgspec.Struct, omit_defaults=True, kw_only=True):
    name: str
    id: bool = False
    levels: tuple[str, ...] | None = None
    values: list[float | None]


class _Data(msgspec.Struct):
    name: str
    own: bool
    features: tuple[int, ...]
    label: int | None
    columns: Annotated[list[_Column], msgspec.Meta(min_length=1)]
    translate_name: bool = False
    target: int | None = None
    split: int | None = None
    guessed: tuple[Literal["label", "target"], ...] = ()
    kind: Kind = "table"
    edges: Annotated[str, msgspec.Meta(max_length=20)] = ""
    picture: Picture = "auto"
    placed: frozenset[int] = frozenset()
    moved: bool = False


class _View(msgspec.Struct):
    zoom: dict[str, tuple[float, float, float, float]] = msgspec.field(default_factory=dict)
    enlarged: str | None = None
    folds: dict[str, bool] = msgspec.field(default_factory=dict)
    picked: tuple[str, Annotated[int, msgspec.Meta(ge=0, le=2**53)]] | None = None
    by_round: bool = False


_Place = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
_Opened = Annotated[list[tuple[_Place, _Place, Annotated[int, msgspec.Meta(ge=1)]]], msgspec.Meta(max_length=1000)]


_Changes = Annotated[list[tuple[_Place, str, Any]], msgspec.Meta(max_length=MOST_CHANGES)]


class _Sweep(msgspec.Struct):
    vary: dict[str, Annotated[list[Any], msgspec.Meta(max_length=MOST_RUNS)]] = {}
    seeds: int = 1
    score: str = ""
    folds: int = 0
    importance: bool = False


class _Pane(msgspec.Struct):
    lesson: str
    parameters: dict[str, Any]
    seed: int
    preset: str | None = None
    opened: _Opened = []
    changes: _Changes = []
    sweep: _Sweep | None = None


class _File(msgspec.Struct):
    version: int
    lesson: str
    parameters: dict[str, Any]
    seed: int
    data: _Data
    preset: str | None = None
    opened: _Opened = []
    changes: _Changes = []
    sweep: _Sweep | None = None
    pins: Annotated[tuple[str, ...], msgspec.Meta(max_length=50)] | None = None
    step: Annotated[int, msgspec.Meta(ge=1)] | Literal["last"] = 1
    view: _View = msgspec.field(default_factory=_View)
    others: Annotated[list[_Pane], msgspec.Meta(max_length=MOST_PANES - 1)] = []
    pane: Annotated[int, msgspec.Meta(ge=0)] = 0


def check_name(path: Path) -> Path:
    if path.suffix.lower() != SUFFIX:
        raise InputError(tr("The name of an experiment file must end in .mllab."))
    return path


def save(path: Path, saved: Saved) -> None:
    with writing(path) as file:
        file.writelines(lines(saved))


def lines(saved: Saved) -> Iterator[bytes]:
    """One line for each field and each column, so that people and diff tools can read it."""
    saved = saved.without_programs()
    experiment, data, viewpoint = saved.experiment, saved.experiment.data, saved.viewpoint
    head = {
        "format": FORMAT,
        "version": VERSION,
        "lesson": experiment.lesson,
        "parameters": dict(experiment.values),
        "seed": experiment.seed,
        "preset": experiment.preset,
        "step": "last" if saved.step == LAST else saved.step + 1,
        "view": {
            "zoom": {key: (b.x0, b.x1, b.y0, b.y1) for key, b in viewpoint.cameras.items()},
            "enlarged": viewpoint.enlarged,
            "folds": dict(viewpoint.folds),
            **{name: value for name in ("picked", "by_round") if (value := getattr(viewpoint, name))},
        },
    }
    if saved.pins is not None:
        head["pins"] = saved.pins
    head |= _extras(experiment.setup)
    if experiment.others:
        head |= {
            "pane": experiment.pane,
            "others": [
                {"lesson": s.lesson, "parameters": dict(s.values), "seed": s.seed, "preset": s.preset} | _extras(s)
                for s in experiment.others
            ],
        }
    roles = {
        "name": say(data.name),
        "translate_name": isinstance(data.name, Text),
        "own": experiment.own_data,
        "features": data.features,
        "label": data.label,
        **{name: value for name in SELDOM if (value := getattr(data, name)) not in (None, (), "", "table", "auto")},
    }
    if data.placed:
        roles["placed"] = np.flatnonzero(data.by_hand).tolist()
    if data.moved:
        roles["moved"] = True
    yield b"{\n"
    yield from (b'  "%s": %s,\n' % (name.encode(), _json(value)) for name, value in head.items())
    yield b'  "data": {\n'
    yield from (b'    "%s": %s,\n' % (name.encode(), _json(value)) for name, value in roles.items())
    yield b'    "columns": ['
    for i, c in enumerate(data.columns):
        yield b",\n      " if i else b"\n      "
        yield _json(_Column(name=c.name, id=c.is_id, levels=c.levels, values=c.values.tolist()))  # NaN becomes null
    yield b"\n    ]\n  }\n}\n"


def _extras(setup: Setup) -> dict[str, Any]:
    sweep = setup.sweep and {**vars(setup.sweep), "vary": dict(setup.sweep.vary)}
    return {
        name: value for name, value in (("opened", setup.opened), ("changes", setup.changes), ("sweep", sweep)) if value
    }


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=lambda number: number.item()), indent=0)


def load(path: Path) -> Saved:
    return decode(read(path), path.name)


def read(path: Path, most_bytes: int = MAX_BYTES) -> bytes:
    with file_errors(path):
        checked_file(path, most_bytes)
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf")


def claimed(path: Path, field: str) -> str | None:
    """What the start of a file says, however damaged the rest is."""
    try:
        if not path.is_file():
            return None
        with path.open("rb") as file:
            found = re.search(rb'"%s"\s*:\s*"([\w-]+)"' % field.encode(), file.read(2000))
    except OSError:
        return None
    return found[1].decode() if found else None


def decode(raw: bytes, name: str) -> Saved:
    with damage_named(name):
        format_of(raw, name, {FORMAT: VERSION})
        return _restore(msgspec.json.decode(raw, type=_File))


@contextmanager
def damage_named(name: str, message: Text = DAMAGED) -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(message.with_values(name=name, error=str(error))) from None


def format_of(raw: bytes, name: str, newest: Mapping[str, int], other: Text = NO_EXPERIMENT) -> str:
    """One of the formats given, each with the newest version that can be read."""
    stamp = msgspec.json.decode(raw, type=_Stamp)
    if stamp.format not in newest or stamp.version < 1:
        raise InputError(ELSEWHERE.get(stamp.format, other).with_values(name=name))
    if stamp.version > newest[stamp.format]:
        message = tr(
            "“{name}” was saved by a newer ML Lab, in format {version}. Update ML Lab to open it.",
            name=name,
            version=stamp.version,
        )
        raise InputError(message)
    return stamp.format


def _pane(pane: _Pane | _File, data: Dataset, own: bool) -> Experiment:
    entry = catalogue.entry(pane.lesson)
    about = load_about(entry)
    values = {**about.defaults(), **{name: about.parameter(name).check(v) for name, v in pane.parameters.items()}}
    preset = pane.preset if pane.preset in [p.id for p in about.presets] else None
    opened = tuple(Stretch(*stretch) for stretch in pane.opened)
    experiment = Experiment(entry.id, data, values, SEED.check(pane.seed), own, preset)
    if found := pane.sweep:
        vary = tuple(Varied(name, tuple(values)) for name, values in found.vary.items())
        experiment = experiment.with_sweep(Sweep(vary, found.seeds, found.score, found.folds, found.importance))
    for place, name, value in pane.changes:
        experiment = experiment.with_changes(place, {name: value})
    return replace(experiment, opened=opened)


def _from_version_1(pane: Experiment) -> Experiment:
    """Its runs left nominal columns out."""
    nominal = any(pane.data.columns[i].levels is not None for i in pane.data.features)
    return replace(pane, values={**pane.values, "coding": "none"}) if nominal and "coding" in pane.values else pane


def _restore(file: _File) -> Saved:
    data, active = _dataset(file.data), min(file.pane, len(file.others))
    panes: list[_Pane | _File] = [*file.others[:active], file, *file.others[active:]]
    experiments = [_pane(pane, data, file.data.own) for pane in panes]
    experiment = Experiment.comparing(
        list(map(_from_version_1, experiments)) if file.version < 2 else experiments, active
    )
    panels = [panel.key for panel in experiment.about.panels]
    views = {key: Bounds(*box) for key, box in file.view.zoom.items() if key in panels}
    cameras = {key: b for key, b in views.items() if all(1e-200 < side < 1e200 for side in (b.width, b.height))}
    step = LAST if file.step == "last" else min(int(file.step) - 1, LAST)
    enlarged = file.view.enlarged if file.view.enlarged in panels else None
    folds = tuple(file.view.folds.items())
    return Saved(experiment, step, Viewpoint(cameras, enlarged, folds, file.view.picked, file.view.by_round), file.pins)


def _dataset(data: _Data) -> Dataset:
    check_size(len(data.columns[0].values), len(data.columns))
    columns = tuple(Column(c.name, np.array(c.values, float), c.levels, c.id) for c in data.columns)
    roles = [*data.features, *(i for i in (data.label, data.target, data.split) if i is not None)]
    if len({len(c.values) for c in columns}) > 1:
        raise ValueError("the columns differ in length")
    if len(data.features) > 2 and len(set(data.features)) < len(data.features):  # x and y may be one column
        raise ValueError("features names a column twice")
    if not all(0 <= i < len(columns) for i in roles):
        raise ValueError("features, label, target or split name a column that is not there")
    if not all(0 <= row < len(columns[0].values) for row in data.placed):
        raise ValueError("placed names a row that is not there")
    for c in columns:
        codes = c.values[~np.isnan(c.values)]
        if c.levels is not None and ((codes < 0) | (codes >= len(c.levels)) | (codes % 1 != 0)).any():
            raise ValueError(f"a value of column {c.name} is not one of its levels")
    name = Text(data.name.replace("{", "{{").replace("}", "}}")) if data.translate_name else data.name
    return Dataset(
        name,
        columns,
        data.features,
        data.label,
        placed=data.placed,
        moved=data.moved,
        **{name: getattr(data, name) for name in SELDOM},
    )
