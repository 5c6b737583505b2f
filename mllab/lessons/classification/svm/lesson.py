from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from math import ceil, comb
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.room import require_room
from mllab.lessonkit.supervised import labelled, signed
from mllab.lessonkit.telling import Telling
from mllab.lessons.classification.svm.about import Settings
from mllab.lessons.classification.svm.algorithm import Phase, State, shares_of, svm, votes
from mllab.lessons.classification.svm.drafts import Drafts
from mllab.lessons.classification.svm.story import PHASES, Story, slack
from mllab.maths.kernels import Kernel
from mllab.scene.charts import Curve, bars, chart
from mllab.scene.frame import NO_PLOT, PLANE, Key, Plot, Pointer, Probe
from mllab.scene.legends import class_keys
from mllab.scene.marks import Contours, Labels, Mark, Points, Role, Segments
from mllab.text import Words, quoted, tr

NORMALISE = Remedy(tr("Normalise"), {"normalise": "zscore"})
POSED = (Phase.PRIMAL, Phase.LAGRANGIAN)  # before there are multipliers
NAMES = ("\u2003i", "\u2003j")  # of the pair, clear of their rings
PAIRS = {*range(12), *accumulate(range(50), lambda t, _: ceil(1.3 * t), initial=12)}  # shown, of the first machine

_drafts = Drafts()


class SupportVectorMachine(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, X = self.settings, job.X
        classes = len(np.unique(job.y))
        require_room(job, lambda n, _: n * X.shape[1] * (classes - 1))  # a row may support each machine of its class
        gamma = job.chose("gamma", s.gamma or 1 / (X.shape[1] * (X.var() or 1)))
        self.kernel = Kernel(s.kernel, gamma, s.degree, s.coef0)
        # Moving the origin changes only a linear machine's bias, and saves precision. All that is shown is moved back.
        self.origin = X.mean(axis=0) * (s.kernel == "linear")
        self.X = X - self.origin
        if not np.abs(self.kernel.diagonal(self.X)).max() < 1e100:
            raise Unsuitable(tr("The kernel's values are too large to compute with."), NORMALISE)
        self.machines = comb(classes, 2)
        self.story = Story(self, self.kernel, self.origin)

    def run(self, rng: Rng) -> Iterator[State]:
        s = self.settings
        for state in svm(self.X, self.job.y, self.kernel, s.C, s.max_pairs, signed(self.job), s.primal):
            yield state
        _drafts.remember(state)

    def pace(self) -> Pace:
        return {Phase.START: Keep(first=1), Phase.PAIR: Keep(), Phase.SOLVED: Keep(first=6)}

    def progress(self, state: State) -> float:
        """As if each machine took all the pairs that it may."""
        return (len(state.problem.solved) + state.now.t / self.settings.max_pairs) / self.machines

    def notable(self, state: State) -> bool:
        now = state.now
        return state.round[:1] == (1,) and (now.t in PAIRS or now.t == self.settings.max_pairs or now.optimal)

    def draft(self, state: State) -> State | None:
        """A run that is cut short by its limit ends far from the optimum, which is what a draft would show."""
        whole = self.machines == 1 and self.settings.max_pairs >= Settings.max_pairs.default
        return _drafts.of(state.problem, self.kernel) if whole else None

    def ending(self, state: State) -> Ending:
        if state.phase is Phase.CONVERGED:
            return Ending("converged")
        more = Remedy(tr("Allow ten times as many"), {"max_pairs": min(10 * self.settings.max_pairs, 2_000_000)})
        message = tr("SMO was stopped before the optimum. A large C, or large values, make it slow.")
        return Ending("limit", message, (more, NORMALISE))

    def shares(self, state: State, X: Floats) -> Floats:
        return shares_of(state.voters, X - self.origin, self.kernel, len(self.job.data.classes))

    def bulk(self, state: State) -> Bulk:
        return Bulk(size := sum(machine.numbers(self.kernel) for machine in state.voters), size)

    def measure(self, state: State) -> Measures:
        dual = state.phase not in POSED
        found = {"support_vectors": len(state.support), "dual_objective": state.dual} if dual else {}
        if self.settings.primal and len(state.voters) == 1:
            found["primal_objective"] = state.primal
        if len(state.voters) == 1 and state.square > 0:
            found["margin"] = 2 / np.sqrt(state.square)
        if state.phase in (Phase.START, Phase.PAIR) and state.round[0] == 1:
            found |= {"pairs": state.now.t, "first_dual": state.dual}
            found |= {"first_primal": state.primal} if self.settings.primal else {}
        return found | self.accuracies(state) if state.phase in (Phase.CONVERGED, Phase.LIMIT) else found

    def result(self, state: State) -> dict[str, Any]:
        found = super().result(state)
        if self.machines == 1:
            found["positive"] = self.job.data.classes[state.problem.classes[0]]
            found["alphas"] = self.job.per_row(np.abs(state.now.beta))
            if self.kernel.name == "linear":
                w, b = self.story.weights(state)
                found |= {"weights": w.tolist(), "bias": b}
        return found

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    @cached_property
    def gram(self) -> Plot:
        """Of a sample: one negative eigenvalue there proves that the whole matrix has one too."""
        some = self.job.X[:: 1 + len(self.X) // 150]
        values = np.linalg.eigvalsh(self.kernel(some, some))[::-1]
        values[np.abs(values) < 1e-9 * np.abs(values).max()] = 0
        ranks = sorted({*range(min(4, len(values))), len(values) - 2, len(values) - 1})
        title = (
            tr("Gram eigenvalues of {count} points: not Mercer", count=len(some))
            if values[-1] < 0
            else tr("Gram eigenvalues of {count} points: none negative", count=len(some))
        )
        colours = np.where(values[ranks] < 0, Role.WARNING, Role.ACCENT)
        return bars([f"λ{rank + 1}" for rank in ranks], values[ranks], colours, title=title)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, rows, alone = step.state, self.job, step.state.problem.rows, len(step.state.voters) == 1
        marks = [] if state.phase is Phase.START else self.regions(state, soft=False)
        legend = [*class_keys(job.data), *[Key(tr("support vector"), Role.INK, "ring")] * (state.phase not in POSED)]
        if alone and marks:
            marks += self._margins(state)
            legend.append(Key(tr("slack"), Role.WARNING, "line"))
        marks.append(labelled(job, ~np.isin(job.y, state.machine.classes) if alone else None))
        if state.phase in POSED:
            return {PLANE: job.plane(marks, legend), "dual": NO_PLOT, "gram": NO_PLOT}
        support = job.xy[rows[state.now.beta != 0] if alone else state.support]
        marks.append(
            Points(key="support", xy=support, shape="ring", size=22 if len(support) < 150 else 13, motion="cut")
        )
        if state.phase is Phase.PAIR:
            ends = job.xy[rows[list(state.now.pair)]]
            marks += [
                Segments(key="pair", start=ends[:1], end=ends[1:], colour=Role.ACCENT, width=3, motion="grow"),
                Points(key="moved", xy=ends, shape="ring", size=33, colour=Role.ACCENT, motion="cut"),
                Labels(key="names", xy=ends, text=NAMES, anchor="right", size=18, bold=True, motion="cut"),
            ]
        curves = [
            Curve("W", step.curve("pairs", "first_dual")),
            Curve("P", step.curve("pairs", "first_primal"), 1, True),
        ]
        dual = chart(curves, tr("pairs"), 10, tr("Primal P and dual W") if self.settings.primal else "")
        return {PLANE: job.plane(marks, legend), "dual": dual, "gram": self.gram}

    def _margins(self, state: State) -> list[Mark]:
        machine, short = state.machine, slack(state)

        def decision(xy: Floats) -> Floats:
            return machine.decision(self.job.lift(xy) - self.origin, self.kernel)

        margins = Contours(key="margins", at=decision, levels=np.array([-1.0, 1.0]), colour=Role.MUTED, dashed=True)
        xy, w = self.job.xy[state.problem.rows[short > 0]], machine.beta @ machine.vectors
        if self.kernel.name != "linear" or len(xy) > 200 or not w.any() or not self.job.faithful:
            size = 28 if len(xy) < 150 else 16
            return [margins, Points(key="slack", xy=xy, shape="ring", size=size, colour=Role.WARNING, motion="cut")]
        w = w @ self.job.projection.axes
        end = xy + np.outer((state.problem.y * short)[short > 0], w / (w @ w))
        return [margins, Segments(key="slack", start=xy, end=end, colour=Role.WARNING, width=2, motion="cut")]

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        if (x := self.point_at(pointer)) is None:
            return None
        state, names = step.state, [quoted(name) for name in self.job.data.classes]
        text: list[Words] = [tr("Predicted: {name}", name=names[self.predict(state, x)[0]])]
        if len(state.voters) > 1:
            tally = votes(state.voters, x - self.origin, self.kernel, len(names))[0]
            text += [tr("Votes for {name}: {count}", name=names[c], count=tally[c]) for c in np.argsort(-tally)[:3]]
            return Probe(text)
        f = state.machine.decision(x - self.origin, self.kernel)[0]
        text.append(tr("f(x) = {value}; the margins are at ±1", value=f))
        if state.phase not in POSED and (i := pointer.nearest(self.job.xy[state.problem.rows], 12)) is not None:
            alpha = abs(state.now.beta[i])
            text.append(tr("This point has α = {alpha} and slack {slack}.", alpha=alpha, slack=slack(state)[i]))
        return Probe(text)


LESSON = SupportVectorMachine
