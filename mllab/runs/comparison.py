"""What tells the panes of a comparison apart, and what they share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mllab import catalogue
from mllab.documents.experiment import Experiment
from mllab.lessonkit.about import PREPARATION, SEED
from mllab.lessonkit.parameters import Parameter
from mllab.scene.charts import LINEAR, LOG, Curve, chart
from mllab.scene.frame import PLANE, Frame, Plot
from mllab.text import Words, dotted, tr


def titles(panes: Sequence[Experiment]) -> list[Words]:
    """Each pane's lesson, and the settings in which it differs from the others."""
    return [
        dotted(
            *[tr("Reference")] * pane.is_reference_of(panes[i - 1] if i else pane),
            pane.title,
            *_differences(pane, panes),
        )
        for i, pane in enumerate(panes)
    ]


def _differences(pane: Experiment, panes: Sequence[Experiment]) -> list[Words]:
    differing = [p for p in pane.about.parameters.values() if p.applies(pane.values) and _differs(p, pane, panes)]
    shown = [(p.label, p.shown(pane.values[p.name], longest=20)) for p in differing]
    # Each lesson starts from a seed of its own, so between lessons only one that the user chose says anything.
    if any(
        other.seed != pane.seed and (other.lesson == pane.lesson or pane.seed != pane.about.seed) for other in panes
    ):
        shown.append((SEED.label, str(pane.seed)))
    return [tr("{name}: {value}", name=name, value=value) for name, value in shown]


def _differs(parameter: Parameter, pane: Experiment, panes: Sequence[Experiment]) -> bool:
    """Another pane has another value for it. One that no other pane has counts once it has been changed."""
    name, family = parameter.name, catalogue.entry(pane.lesson).family
    own = pane.values[name]
    others = [
        other
        for other in panes
        if other is not pane
        and name in other.values
        and (parameter in PREPARATION or catalogue.entry(other.lesson).family == family)
    ]
    if name in pane.about.rare and all(e.values[name] == e.about.parameter(name).default for e in (pane, *others)):
        return False  # such as two lessons' usual limits on rounds
    return any(other.values[name] != own for other in others) if others else own != parameter.default


def units(pane: Experiment, panel: str) -> object:
    """Panels with equal units pan and zoom together."""
    refitting = {p.name: pane.values[p.name] for p in pane.about.parameters.values() if p.refits}
    return refitting if panel == PLANE else (pane.lesson, refitting)


def score_table(names: Sequence[Words], frames: Sequence[Frame | None]) -> list[list[Words]]:
    """A header, then a row for each pane. Scores that only one pane's lesson has are left out, if any are shared.

    Where a pane lacks a score, its cell says why.
    """
    scores = [dict(frame.scores) if frame else {} for frame in frames]
    known = [label for frame in frames if frame for label, _ in (*frame.scores, *frame.unscored)]
    given = dict.fromkeys(label for own in scores for label in own) or known  # before any has one, what is to come
    counts = Counter({label: known.count(label) for label in given}).most_common(5)
    labels = [label for label, count in counts if count > 1 or counts[0][1] == 1]
    rows = [
        [name, *(own.get(label) or _why_not(label, frame) for label in labels)]
        for name, own, frame in zip(names, scores, frames, strict=True)
    ]
    return [["", *labels], *rows]


def _why_not(label: Words, frame: Frame | None) -> Words:
    return dict(frame.unscored).get(label, tr("not measured")) if frame else tr("no result")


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
