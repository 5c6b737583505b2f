"""A run that was changed on its way: the words for a change, and the old future beside the new."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from mllab.documents.experiment import Experiment
from mllab.scene.frame import Key, Plot
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Paths, Role
from mllab.text import InputError, Words, dotted, tr


def described(experiment: Experiment, place: int) -> Words:
    made = [(experiment.about.parameter(c.name), c.value) for c in experiment.changes if c.place == place]
    return dotted(*(tr("{name} → {value}", name=p.label, value=p.shown(value)) for p, value in made)) if made else ""


def beside_old(plots: Mapping[str, Plot], old: Mapping[str, Plot]) -> dict[str, Plot]:
    return {key: _with_old(plot, old[key]) if key in old else plot for key, plot in plots.items()}


def _with_old(plot: Plot, old: Plot) -> Plot:
    """Of a chart of the run's progress. Curves that ran away do not get to set the scale."""
    curves = [mark for mark in old.marks if isinstance(mark, Paths) and mark.key.startswith("curve")]
    if not curves or (plot.x, plot.y) != (old.x, old.y):
        return plot
    faint = [replace(mark, key=f"old {mark.key}", opacity=0.3) for mark in curves]
    a, b = plot.bounds, old.bounds
    bounds = Bounds(
        min(a.x0, b.x0),
        max(a.x1, b.x1),
        max(min(a.y0, b.y0), a.y0 - 3 * a.height),
        min(max(a.y1, b.y1), a.y1 + 3 * a.height),
    )
    legend = [*plot.legend, Key(tr("without the change"), Role.FAINT, "line")]
    return replace(plot, marks=[*faint, *plot.marks], bounds=bounds, legend=legend)


def changed_at_steps(
    experiment: Experiment, changes: Iterable[tuple[int, str, object]], record: Callable[[Experiment], Any]
) -> Experiment:
    """Steps count from 1, each in the run that the earlier changes made. `record` is the recorder."""
    for step, name, value in sorted(changes, key=lambda change: change[0]):
        recording = record(experiment).finish(max(step - 1, 0))
        if not len(recording):
            break  # the run itself will say why
        if not 1 <= step <= len(recording):
            raise InputError(
                tr(
                    "There is no step “{step}”: this run has steps 1 to {steps}.",
                    step=str(step),
                    steps=len(recording.finish()),
                )
            )
        experiment = experiment.with_changes(recording.places[step - 1], {name: value})
    return experiment
