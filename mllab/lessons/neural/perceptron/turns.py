"""To perform the perceptron: click the point that it gets wrong, drag the weights, and set the bias."""

from dataclasses import replace

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.asking import pairs, tidy
from mllab.lessonkit.job import Job
from mllab.lessonkit.supervised import labelled
from mllab.lessonkit.turns import Setting, Target, all_coordinates, named_plane, points, short_names
from mllab.lessons.neural.perceptron.algorithm import Phase, Rule, State, weighted_sums
from mllab.scene.formula import Work, term
from mllab.scene.frame import PLANE, Question
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Mark, Points, Role, Segments
from mllab.scene.spelling import solution, spelt_name
from mllab.text import Words, join, number, tr, vector


def turns(job: Job, rule: Rule, T: Floats, in_order: bool, state: State, before: State) -> list[Question]:
    """`T` holds the one unit's target for each row."""
    if state.phase is Phase.UPDATE:
        return _update(job, rule, T, state)
    if state.phase not in (Phase.MISTAKE, Phase.CONVERGED):
        return []
    n, W = len(T), state.W
    wrong = np.array([rule.error(W, x, t).any() for x, t in zip(job.X, T[:, None], strict=True)])
    first = (before.row + 1) % n if before.updates else 0
    task = (
        tr(
            "Going round from point {name}, click the first that the unit gets wrong.",
            name=short_names(job, [first])[0],
        )
        if in_order
        else tr("Click a point that the unit gets wrong.")
    )
    border = tr("A point on the border counts as a mistake.") if rule.strict else None
    prompt = join(task, _unit(W), tr("It answers 1 where w·x + b > 0, and otherwise {off}.", off=rule.off), border)
    sums = [tidy(z, W) for z in weighted_sums(W, job.X, rule.decimal)[:, 0]]
    working = tr("The sums are {list}.", list=pairs(short_names(job, range(n)), sums))
    taken = state.row if state.phase is Phase.MISTAKE else n
    scores = np.arange(n + 1) == taken if in_order else np.append(wrong, not wrong.any())
    targets = [*points(job, range(n)), (tr("None is wrong"), None)]
    return [_setting(job, rule, T, W).best(prompt, working, targets, scores.astype(float), taken)]


def _unit(W: Floats) -> Words:
    return tr(
        "It has w = {w} and b = {b}.", w=vector([tidy(w, W) for w in W[0, :-1]], 4), b=number(tidy(W[0, -1], W), 4)
    )


def _setting(job: Job, rule: Rule, T: Floats, W: Floats, row: int | None = None) -> Setting:
    """For an update, w is an arrow from the origin, with room for it to move by any point."""
    marks: list[Mark] = [labelled(job)]
    if job.faithful:
        marks.insert(0, Contours(key="border", at=lambda xy: weighted_sums(W, job.lift(xy))[:, 0], levels=np.zeros(1)))
    bounds = job.bounds.scaled(1.08, 1.12)
    if row is not None:
        marks.append(Points(key="wrong", xy=job.xy[[row]], shape="ring", size=26, colour=Role.WARNING, motion="cut"))
    if row is not None and job.planar:
        w, reach = W[:, :2], rule.rate * np.abs(job.X).max(axis=0)
        marks.append(Segments(key="w", start=0 * w, end=w, colour=Role.ACCENT, width=3.5, arrow=True, motion="cut"))
        marks.append(Points(key="tip", xy=w, text=["w"], size=24, colour=Role.PAPER, outlined=True, motion="cut"))
        bounds = Bounds.around(np.vstack([job.xy, 0 * w, w - reach, w + reach]))
    plane = replace(named_plane(job, marks), legend=class_keys(job.data), bounds=bounds)
    return Setting({PLANE: plane}, [*all_coordinates(job), ["t", *(number(int(t)) for t in T)]])


def _update(job: Job, rule: Rule, T: Floats, state: State) -> list[Question]:
    old, new, x, t = state.old[0], state.W[0], job.X[state.row], int(T[state.row])
    setting, answer = _setting(job, rule, T, state.old, state.row), t - int(state.error[0])
    step = term(rule.rate) * (term(t) - answer)
    given = tr(
        "Point {name} has t = {t}, and the unit answered ŷ = {y}.", name=short_names(job, [state.row])[0], t=t, y=answer
    )
    given = join(given, _unit(state.old))
    work = [
        (spelt_name(f"w_{{{i + 1}}}"), Work(f"w_{{{i + 1}}}", term(old[i]) + step * x[i], new[i]))
        for i in range(len(x))
    ]
    prompt = join(given, tr("Move w to w + η (t − ŷ) x, with η = {rate}.", rate=rule.rate))
    weights = setting.drag(prompt, work, old[:2], new[:2] if job.planar else None)
    change = abs(new[-1] - old[-1])
    if weights.place and x.any():  # staying put is never near enough
        reach = np.minimum(weights.place.reach, np.linalg.norm(new[:2] - old[:2]) / 2)
        weights = replace(weights, place=replace(weights.place, reach=reach))
    targets: list[Target] = [(text, None) for text in (f"b − {number(change)}", "b", f"b + {number(change)}")]
    taken, working = 2 * int(new[-1] > old[-1]), solution(Work("b", term(old[-1]) + step, new[-1]))
    scores = (np.arange(3) == taken).astype(float)
    return [weights, setting.best(join(given, tr("What does the bias become?")), working, targets, scores, taken)]
