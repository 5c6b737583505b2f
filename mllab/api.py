"""The Python names of ML Lab. docs/python.md describes them.

Whatever draws runs as a program of its own. So Qt is never imported here, and a script needs no `__main__` guard.
"""

import html
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mllab import catalogue
from mllab.cli import sources
from mllab.data.frames import dataset_of
from mllab.data.roles import with_all_features
from mllab.documents.experiment import Experiment
from mllab.documents.lecture import open_item
from mllab.documents.saved import LAST, Saved, check_name, save
from mllab.documents.sweep import Sweep, varied
from mllab.lessonkit.pacing import EVERY_STEP
from mllab.runs.continuing import changed_at_steps
from mllab.runs.recorder import Recording
from mllab.text import InputError, say

File = str | os.PathLike[str]
PLAYER_HEIGHT = 760  # pixels


@dataclass(frozen=True, repr=False)
class Step:
    _recording: Recording
    _index: int

    @property
    def state(self) -> Any:
        """The algorithm's own record, whose fields are those in the lesson's algorithm.py."""
        return self._recording.states[self._index]

    @property
    def phase(self) -> str:
        return str(self.state.phase)

    @property
    def round(self) -> tuple[int, ...]:
        return self._recording.round(self._index)

    @property
    def caption(self) -> str:
        return say(self._recording.explain(self._index).caption)

    @property
    def metrics(self) -> dict[str, Any]:
        return _plain(self._recording.measures[self._index])

    def __repr__(self) -> str:
        return f"<Step {self._index + 1}: {self.caption}>"


class Run:
    """A finished run or sweep."""

    def __init__(self, saved: Saved) -> None:
        self._saved, self._recording = saved, Recording(saved.experiment).finish()
        self.ending: str = sources.ending_of(self._recording, "en").name
        self.metrics: dict[str, Any] = _plain(self._recording.measures[-1])
        self.steps: Sequence[Step] = [Step(self._recording, i) for i in range(len(self._recording))]

    @cached_property
    def result(self) -> dict[str, Any]:
        return _plain(self._recording.result())

    def save(self, path: File) -> None:
        save(check_name(Path(path)), self._saved)

    def export(self, path: File, **options: str | float | bool) -> None:
        """The options are the flags of `mllab export`: `step=3`, `theme="dark"`, `bare=True`."""
        flags = [
            f"--{name}" + f"={value}" * (value is not True) for name, value in options.items() if value is not False
        ]
        with tempfile.TemporaryDirectory() as folder:
            self.save(source := Path(folder, "run.mllab"))
            _program("export", str(source), f"--out={os.fspath(path)}", *flags)

    def show(self, step: int | None = None) -> None:
        """Opens the window at this step, from 1, and returns when it is closed."""
        with tempfile.TemporaryDirectory() as folder:
            saved = self._saved if step is None else replace(self._saved, step=max(step - 1, 0))
            save(source := Path(folder, f"{saved.experiment.lesson}.mllab"), saved)
            _program(str(source))

    @cached_property
    def _player(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            self.export(
                page := Path(folder, "run.html"), most=60, steps="last:last" if self._saved.experiment.sweep else ":"
            )
            return page.read_text(encoding="utf-8")

    def _repr_html_(self) -> str:
        look = f"width: 100%; height: {PLAYER_HEIGHT}px; border: 0"
        page = html.escape(self._player)
        return f'<iframe title="ML Lab" sandbox="allow-scripts" style="{look}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"<Run of {self._saved.experiment.lesson}: {self.ending} after {len(self.steps)} steps, {self.metrics}>"


def run(
    lesson: str,
    /,
    X: Any = None,
    y: Any = None,
    *,
    seed: int | None = None,
    preset: str | None = None,
    inputs: Sequence[str] | None = None,
    changes: Mapping[int, Mapping[str, Any]] | None = None,
    fine: bool = False,
    **parameters: Any,
) -> Run:
    """X is an array, a data frame, a path or a built-in name; y is the labels, or a column's name."""
    experiment = _experiment(lesson, X, y, seed, preset, inputs, parameters)
    experiment = experiment.with_opened(EVERY_STEP) if fine else experiment
    made = [(step, name, value) for step, values in (changes or {}).items() for name, value in values.items()]
    return Run(Saved(changed_at_steps(experiment, made, Recording), LAST))


def sweep(
    lesson: str,
    /,
    X: Any = None,
    y: Any = None,
    *,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seeds: int = 1,
    cv: int = 0,
    score: str = "",
    seed: int | None = None,
    preset: str | None = None,
    inputs: Sequence[str] | None = None,
    **parameters: Any,
) -> Run:
    """Its `result["runs"]` has each run's parameters, seed, ending and metrics."""
    experiment = _experiment(lesson, X, y, seed, preset, inputs, parameters)
    axes = tuple(varied(experiment.about, name, values) for name, values in (vary or {}).items())
    return Run(Saved(experiment.with_sweep(Sweep(axes, seeds, score, cv)), LAST))


def load(path: File, item: int = 1) -> Run:
    """Replays an experiment, or a lecture's item."""
    return Run(open_item(Path(path), item))


def lessons() -> list[dict[str, Any]]:
    return _plain(sources.lessons_described("en"))


def draw() -> tuple[np.ndarray, np.ndarray]:
    """Opens an empty canvas. When it is closed, returns the points, and their classes from 0, with −1 for none."""
    with tempfile.TemporaryDirectory() as folder:
        _program(f"--draw={(path := Path(folder, 'drawn.mllab'))}")
        data = open_item(path, 1).experiment.data
    return np.array(data.xy), np.array(data.labels, int)


def _experiment(
    lesson: str,
    X: Any,
    y: Any,
    seed: Any,
    preset: str | None,
    inputs: Sequence[str] | None,
    parameters: Mapping[str, Any],
) -> Experiment:
    experiment = Experiment.start(catalogue.entry(lesson).id)
    experiment = experiment.with_preset(preset) if preset else experiment
    named, warnings = isinstance(X, str | os.PathLike), list[Any]()
    if X is not None and experiment.about.takes == "nothing":
        experiment, warnings = sources.with_input(experiment, Path(X) if named else X, parameters)
    elif X is not None or y is not None or inputs:
        found, warnings = sources.data_named(os.fspath(X)) if named else (experiment.data if X is None else X, [])
        data = dataset_of(found, y, experiment.about.takes == "values")
        data = sources.with_columns(data, list(inputs)) if inputs else data
        stored = named and os.fspath(X).lower().endswith(".mllab")
        experiment = experiment.with_data(with_all_features(data) if named and not (inputs or stored) else data)
    experiment, remarks = sources.with_settings(experiment, parameters) if parameters else (experiment, [])
    for warning in (*warnings, *remarks):
        print(f"mllab: {say(warning)}", file=sys.stderr)
    return experiment if seed is None else experiment.with_seed(seed)


def _plain(value: Any) -> Any:
    """As the command line's JSON has it."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda array: array.tolist()))


def _program(*arguments: str) -> None:
    home = os.pathsep.join(filter(None, (str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH"))))
    done = subprocess.run(
        [sys.executable, "-m", "mllab", *arguments],
        env=os.environ | {"PYTHONPATH": home},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode == 2:
        raise InputError(done.stderr.strip().splitlines()[-1].partition(": ")[2])
    if done.returncode:
        raise RuntimeError(done.stderr)
