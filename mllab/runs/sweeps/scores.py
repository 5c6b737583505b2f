"""What a sweep's outcomes say: the score that is compared, its spread over seeds, the best setting, the endings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mllab.arrays import Floats
from mllab.documents.sweep import VALIDATED, Sweep, score_names, stem
from mllab.lessonkit.about import About, Score
from mllab.lessonkit.parameters import Values
from mllab.runs.sweeps.outcomes import Outcome
from mllab.text import Words, dotted, number, tr

PARTS = {"train_": tr("training"), "cv_": tr("cross-validation"), "validation_": tr("validation"), "test_": tr("test")}
STEMS = {"accuracy": tr("Accuracy"), "mse": tr("Mean squared error"), "error": tr("Error rate"), "loss": tr("Loss")}
ALIKE = 0.003  # of the largest score: endings that differ by less count as one


@dataclass(frozen=True)
class Scores:
    about: About
    sweep: Sweep
    outcomes: Sequence[Outcome]  # so far: each cell's seeds in turn

    @cached_property
    def stem(self) -> str:
        """Unless one is chosen: how well it predicts, or how tight its k clusters are, or its first score."""
        present = dict.fromkeys(stem(name) for each in self.outcomes for name in each.metrics)
        usual = [*VALIDATED, *["sse"] * ("k" in self.about.parameters), *score_names(self.about), *present]
        return self.sweep.score or next((name for name in usual if name in present), "")

    @cached_property
    def parts(self) -> dict[str, Words]:
        """The measures that have that stem, each with its name in a legend."""
        named = {self.stem: self.label, **{prefix + self.stem: part for prefix, part in PARTS.items()}}
        return {name: part for name, part in named.items() if any(name in each.metrics for each in self.outcomes)}

    @property
    def main(self) -> str:
        """The one that stands for a run where there is room for one alone."""
        return next(
            (name for prefix in ("cv_", "", "test_") if (name := prefix + self.stem) in self.parts),
            [*self.parts, ""][0],
        )

    @cached_property
    def _declared(self) -> Score:
        return next((s for s in self.about.scores if stem(s.name) == self.stem), Score(self.stem, self.stem))

    @property
    def label(self) -> Words:
        return STEMS.get(self.stem, self._declared.label)

    @property
    def main_label(self) -> Words:
        return self.label if self.main in (self.stem, "") else dotted(self.label, self.parts[self.main])

    def written(self, value: float) -> str:
        return self._declared.format(value) if np.isfinite(value) else "–"

    @property
    def is_share(self) -> bool:
        return self.written(0.5).endswith("%")

    def table(self, name: str) -> Floats:
        """Cells × seeds; NaN where a run has no such score, or is still to come."""
        found = np.full(len(self.sweep.cells) * self.sweep.seeds, np.nan)
        found[: len(self.outcomes)] = [each.metrics.get(name, np.nan) for each in self.outcomes]
        return np.where(np.abs(found) < 1e150, found, np.nan).reshape(-1, self.sweep.seeds)

    def means(self, name: str) -> Floats:
        table = self.table(name)
        counts = np.isfinite(table).sum(axis=1)
        return np.where(counts, np.nansum(table, axis=1) / np.maximum(counts, 1), np.nan)

    @cached_property
    def best(self) -> int | None:
        """The cell that cross-validation prefers. Nothing else may choose, and least of all the test rows."""
        if f"cv_{self.stem}" not in self.parts or np.isnan(means := self.means(f"cv_{self.stem}")).all():
            return None
        return int(np.nanargmax(means.round(12)) if self.stem == "accuracy" else np.nanargmin(means))

    @cached_property
    def endings(self) -> list[list[Outcome]]:
        """The runs that end alike, by rising score."""
        scores = self.table(self.main).ravel()[: len(self.outcomes)]
        near, groups = ALIKE * np.fmax.reduce(np.abs(scores), initial=0), list[list[int]]()
        for i in np.argsort(scores, kind="stable").tolist():
            alike = (g for g in groups if self.outcomes[g[0]].ending == self.outcomes[i].ending)
            group = next((g for g in alike if np.isclose(scores[i], scores[g[0]], 0, near, equal_nan=True)), None)
            groups.append([i]) if group is None else group.append(i)
        return [[self.outcomes[i] for i in group] for group in groups]

    def value(self, name: str, value: object) -> Words:
        return number(value) if isinstance(value, float) and value else self.about.parameter(name).shown(value, 24)

    def setting(self, values: Values) -> Words:
        named = ((self.about.parameter(name).label, self.value(name, value)) for name, value in values.items())
        return dotted(*(tr("{name}: {value}", name=name, value=value) for name, value in named))
