"""A view as a command, or as Python, that reproduces it."""

import os
import shlex
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mllab.documents.experiment import Experiment
from mllab.documents.saved import LAST, Saved
from mllab.lessonkit.parameters import Choice, Flag, Number
from mllab.scene.frame import Viewpoint
from mllab.scene.tween import same

LONGEST = 400  # characters of a value that is worth spelling out


@dataclass(frozen=True)
class Script:
    """What flags cannot say comes from a copy of the view, which must be written to `file` if `needs_file`."""

    view: Saved
    file: Path

    @property
    def _start(self) -> Experiment:
        now = self.view.experiment
        return Experiment.start(now.lesson).with_preset(now.preset) if now.preset else Experiment.start(now.lesson)

    @property
    def _values(self) -> dict[str, Any]:
        now, start = self.view.experiment, self._start
        names = [name for name, value in now.values.items() if value != start.values[name]]
        names += [implied for name in names for implied in now.about.parameter(name).implies]
        names += list(now.about.uses_data_with) * self._other_data
        return {name: now.values[name] for name in names}

    @property
    def _other_data(self) -> bool:
        now = self.view.experiment
        return now.about.takes != "nothing" and not same(now.data, self._start.data)

    @property
    def _whole(self) -> bool:
        now = self.view.experiment
        long = any(len(now.about.parameter(name).typed(value)) > LONGEST for name, value in self._values.items())
        rest = now.others or now.opened or now.changes or now.sweep or (now.preset and self._other_data)
        return bool(
            long or rest or replace(self.view.viewpoint, cameras=dict(self.view.viewpoint.cameras)) != Viewpoint()
        )

    @property
    def needs_file(self) -> bool:
        return self._whole or self._other_data

    def command(self) -> str:
        now, words = self.view.experiment, ["mllab", "export", str(self.file)]
        if not self._whole:
            words[2:] = [
                now.lesson,
                *["--preset", str(now.preset)] * bool(now.preset),
                *["--data", str(self.file)] * self._other_data,
            ]
            for name, value in self._values.items():
                words += ["--set", f"{name}={now.about.parameter(name).typed(value)}"]
            words += ["--seed", str(now.seed)] * (now.seed != self._start.seed)
            words += ["--step", "last" if self.view.step == LAST else str(self.view.step + 1)]
        return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*words, "--out", f"{now.lesson}.png"])

    def python(self) -> str:
        now, call, step = self.view.experiment, f"load({str(self.file)!r})", ""
        if not self._whole:
            parts = [
                repr(now.lesson),
                *[repr(str(self.file))] * self._other_data,
                *[f"preset={now.preset!r}"] * bool(now.preset),
            ]
            parts += [f"{name}={self._literal(name, value)}" for name, value in self._values.items()]
            call = f"run({', '.join([*parts, f'seed={now.seed}'] if now.seed != self._start.seed else parts)})"
            step = "" if self.view.step == LAST else f"step={self.view.step + 1}"
        return f"import mllab\n\nrun = mllab.{call}\nrun.show({step})\n"

    def _literal(self, name: str, value: object) -> str:
        parameter = self.view.experiment.about.parameter(name)
        return repr(value if isinstance(parameter, Number | Choice | Flag) else parameter.typed(value))
