"""What tells the panes of a comparison apart, and what they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab import catalogue
from mllab.engine.about import SEED
from mllab.engine.experiment import Experiment
from mllab.scene.charts import LINEAR, LOG, Curve, chart
from mllab.scene.frame import PLANE, Frame, Plot
from mllab.text import Words, dotted, tr


def titles(panes: Sequence[Experiment]) -> list[Words]:
    """Each pane's lesson, and where it differs from the panes with the same lesson."""
    found: list[Words] = []
    for pane in panes:
        alike = [other for other in panes if other.lesson == pane.lesson]
        parts: list[Words] = [catalogue.entry(pane.lesson).title]
        for name, parameter in pane.about.parameters.items():
            value = pane.values[name]
            if parameter.applies(pane.values) and any(other.values[name] != value for other in alike):
                parts.append(tr("{name}: {value}", name=parameter.label, value=parameter.shown(value, longest=20)))
        if any(other.seed != pane.seed for other in alike):
            parts.append(tr("{name}: {value}", name=SEED.label, value=str(pane.seed)))
        found.append(dotted(*parts))
    return found


def units(pane: Experiment, panel: str) -> object:
    """Panels with equal units pan and zoom together."""
    refitting = {p.name: pane.values[p.name] for p in pane.about.parameters.values() if p.refits}
    return refitting if panel == PLANE else (pane.lesson, refitting)


def score_table(names: Sequence[Words], frames: Sequence[Frame | None]) -> list[list[Words]]:
    """A header, then a row for each pane. Scores that only one pane has are left out, if any are shared."""
    scores = [dict(frame.scores) if frame else {} for frame in frames]
    counts = Counter(label for own in scores for label in own).most_common(5)
    labels = [label for label, count in counts if count > 1 or counts[0][1] == 1]
    return [
        ["", *labels],
        *([name, *(own.get(label, "") for label in labels)] for name, own in zip(names, scores, strict=True)),
    ]


def is_race(panes: Sequence[Experiment]) -> bool:
    return sum(any(score.name == "evaluations" for score in pane.about.scores) for pane in panes) > 1


def race(frames: Sequence[Frame | None]) -> Plot | None:
    """The best value so far against evaluations, if two or more panes are searching."""
    curves = [Curve("", f.race, i) for i, f in enumerate(frames) if f and f.race is not None and len(f.race)]
    if len(curves) < 2:
        return None
    heights = np.concatenate([curve.xy[:, 1] for curve in curves])
    y = LOG if heights.min() >= 0 and heights.max() > 30 * heights.min() else LINEAR
    return replace(chart(curves, tr("evaluations"), 1, y=y, from_zero=False), legend=())
