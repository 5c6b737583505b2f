"""What the support vector machine's lesson says at each step."""

from typing import assert_never

import numpy as np

from mllab.arrays import Floats
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.supervised import ACCURACY, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.svm.about import Code
from mllab.lessons.classification.svm.algorithm import TOLERANCE, Phase, State
from mllab.maths.kernels import Kernel
from mllab.maths.scaling import denoised
from mllab.scene.formula import Expression, Work, dot, exp, minimum, sqrt, tanh, term, total
from mllab.scene.frame import Row, Table
from mllab.text import apart, join, quoted, tex, tr, trn, vector

PHASES: Phases = {
    Phase.PRIMAL: (tr("The primal problem"), Code.PRIMAL),
    Phase.LAGRANGIAN: (tr("The Lagrangian"), Code.PRIMAL),
    Phase.START: (tr("Start"), Code.START),
    Phase.PAIR: (tr("Optimise a pair"), Code.PAIR),
    Phase.SOLVED: (tr("Solved"), Code.UNTIL),
    Phase.CONVERGED: (tr("Converged"), Code.VOTE),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.VOTE),
}
DUAL = r"W=\sum_i\alpha_i-\frac{1}{2}\sum_{i,j}\alpha_i\alpha_jy_iy_j\,k(x_i,x_j)"
PHI = r"\phi(x_i)"
KERNELS = {
    "linear": r"k(x,z)=x\cdot z",
    "polynomial": r"k(x,z)=(\gamma\,x\cdot z+r)^p",
    "rbf": r"k(x,z)=\exp(-\gamma\Vert x-z\Vert^2)",
    "sigmoid": r"k(x,z)=\tanh(\gamma\,x\cdot z+r)",
}


def slack(state: State) -> Floats:
    """Without what is within SMO's tolerance."""
    return np.where(state.slack > TOLERANCE, state.slack, 0)


class Story:
    def __init__(self, lesson: Classifier[State], kernel: Kernel, origin: Floats) -> None:
        self.lesson, self.job, self.kernel, self.origin = lesson, lesson.job, kernel, origin
        self.linear = kernel.name == "linear"
        self.rule = r"f(x)=w\cdot x+b,\quad w=\sum_i\alpha_iy_ix_i"
        if not self.linear:
            self.rule = r"f(x)=\sum_i\alpha_iy_i\,k(x_i,x)+b"

    def tell(self, step: Step[State]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.PRIMAL:
                return self._primal(state)
            case Phase.LAGRANGIAN:
                return self._lagrangian(step)
            case Phase.START:
                return self._start(step)
            case Phase.PAIR:
                return self._pair(step)
            case Phase.SOLVED:
                return self._solved(step)
            case Phase.CONVERGED | Phase.LIMIT:
                return self._vote(step) if len(state.voters) > 1 else self._trained(step)
            case _:
                assert_never(state.phase)

    def _names(self, state: State) -> dict[str, str]:
        first, second = (quoted(self.job.data.classes[c]) for c in state.problem.classes)
        return {"first": first, "second": second}

    def _square_distance(self, a: int, b: int) -> Expression:
        of_a, of_b = self.job.tie(a), self.job.tie(b)
        gaps = (term(x, tie=of_a) - term(z, tie=of_b) for x, z in zip(self.job.X[a], self.job.X[b], strict=True))
        return total((gap**2 for gap in gaps), 2)

    def _cost(self, state: State) -> Work:
        short = term(state.slack.sum(), tie=self.job.tie(state.problem.rows[slack(state) > 0]))
        return Work("P", term(state.square) / 2 + state.problem.C * short, state.primal)

    def _primal(self, state: State) -> Telling:
        caption = tr(
            "A wide margin means a small w, and each point that falls short pays C for each unit of slack ξ. This "
            "first try, midway between the classes' means, leaves {count} short and costs {cost}.",
            count=int((slack(state) > 0).sum()),
            cost=state.primal,
        )
        symbols = [r"\min\ P=\Vert w\Vert^2/2+C\,\Sigma_i\,\xi_i", r"y_i\,f(x_i)\ge 1-\xi_i,\quad\xi_i\ge 0"]
        return Telling(tr("The primal problem"), caption, symbols, [self._cost(state)])

    def _lagrangian(self, step: Step[State]) -> Telling:
        state, problem = step.state, step.state.problem
        f = problem.y - state.now.wanted + state.machine.bias
        own = np.isin(np.arange(len(self.job.X)), problem.rows)
        row = step.picked_row(self.job, problem.rows[(problem.y * f).argmax()], own)
        i = int(np.searchsorted(problem.rows, row))
        spare = int(problem.y[i]) * term(f[i]) - 1 + state.slack[i]
        work = Work("g", spare, max(problem.y[i] * f[i] - 1, 0), tie=self.job.tie(row, pick=True))
        caption = tr(
            "Each constraint g ≥ 0 gets a price α. A point with room to spare, g > 0, needs none. Where L is flat in "
            "w, b and ξ, the last line holds. Put it back into L, and only the α remain: the dual."
        )
        symbols = [
            r"g_i=y_i\,f(x_i)-1+\xi_i",
            r"L=P-\Sigma_i\,\alpha_ig_i-\Sigma_i\,\mu_i\xi_i",
            rf"w=\Sigma\alpha_iy_i{'x_i' if self.linear else PHI},\ \ \Sigma\alpha_iy_i=0,\ \ \alpha_i+\mu_i=C",
        ]
        return Telling(tr("The Lagrangian"), caption, symbols, [work])

    def _start(self, step: Step[State]) -> Telling:
        problem, job, k = step.state.problem, self.job, self.kernel
        caption = tr(
            "Each of the {count} points gets a multiplier α, from 0 to C: its pull on the border. Class {first} "
            "counts as +1 and {second} as −1.",
            count=len(problem.rows),
            **self._names(step.state),
        )
        a, b = step.picked_row(job, problem.rows[problem.y.argmax()]), problem.rows[problem.y.argmin()]
        x, z = job.X[a], job.X[b]
        inner = dot(x, z, 2)
        lines = [Work(r"x\cdot z", inner, x @ z)]
        value = k.gamma * term(x @ z) + k.coef0
        if k.name == "rbf":
            lines = [Work(r"\Vert x-z\Vert^2", self._square_distance(a, b), (x - z) @ (x - z))]
            value = exp(term(-k.gamma) * ((x - z) @ (x - z)))
        else:
            value = inner if self.linear else tanh(value) if k.name == "sigmoid" else value**k.degree
        work = Work("k(x,z)", value, k(x[None], z[None]).item(), tie=job.tie(a, pick=True))
        rows = [Row([name, vector(job.X[i], job.digits)], int(job.y[i])) for name, i in (("x", a), ("z", b))]
        settings = rf"C={tex(problem.C)}" + ("" if self.linear else rf",\ \gamma={tex(k.gamma)}")
        table = Table(tr("Two points"), ["", tr("Position")], rows)
        shown: list[Work | str] = [settings, *([] if self.linear else lines), work]
        return Telling(tr("All multipliers at zero"), caption, [DUAL, KERNELS[k.name]], shown, table)

    def _pair(self, step: Step[State]) -> Telling:
        state, job = step.state, self.job
        problem, now, pair = state.problem, state.now, list(state.now.pair)
        rows, y, was, alpha = problem.rows[pair], problem.y[pair], abs(state.before.beta[pair]), abs(now.beta[pair])
        ties, errors = [job.tie(row) for row in rows], problem.machine(state.before).bias - state.before.wanted[pair]
        K = self.kernel(job.X[rows], job.X[rows])
        bend = term(K[0, 0], tie=ties[0]) + term(K[1, 1], tie=ties[1]) - 2 * term(K[0, 1])
        bend = self._square_distance(*rows) if self.linear else bend
        peaked = bend.evaluate() > now.curvature / 2  # or else the algorithm has put a tiny number in its place
        peak = (term(errors[1], tie=ties[1]) - term(errors[0], tie=ties[0])) / now.curvature
        rooms = [problem.C - term(a) if rises else term(a) for a, rises in zip(was, y * (1, -1) > 0, strict=True)]
        room = min(rooms, key=Expression.evaluate)
        clipped = any(a in (0, problem.C) for a in alpha)
        work = [
            *([Work(r"\kappa", bend, now.curvature)] if peaked else []),
            Work(r"\delta", (minimum(peak, room) if clipped else peak) if peaked else minimum(*rooms), now.move),
            Work(r"\alpha_i", was[0] + int(y[0]) * term(now.move), alpha[0], tie=ties[0]),
            Work(r"\alpha_j", was[1] - int(y[1]) * term(now.move), alpha[1], tie=ties[1]),
        ]
        old, new = apart(problem.objective(state.before), problem.objective(now))
        passed = now.t - 1 - (step.before.now.t if step.before.problem is problem else 0)
        caption = join(
            trn("{n} pair goes by.", "{n} pairs go by.", passed) if passed else None,
            tr("The ringed pair breaks the KKT conditions, and promises the most gain."),
            None if peaked else tr("W has no peak along it."),
            tr("One stops at 0 or C.") if clipped else None,
            tr("W rises from {old} to {new}.", old=old, new=new),
        )
        symbols = [
            r"\kappa=" + (r"\Vert x_i-x_j\Vert^2" if self.linear else "k_{ii}+k_{jj}-2k_{ij}") + r",\quad E=f(x)-y",
            r"\delta=\frac{E_j-E_i}{\kappa},\quad\alpha_i+y_i\delta,\quad\alpha_j-y_j\delta",
        ]
        cells = zip("ij", rows, errors.round(12), slack(state)[pair], strict=True)
        lines = [Row([name, vector(job.X[r], job.digits), e, short], int(job.y[r])) for name, r, e, short in cells]
        table = Table(tr("The pair"), ["", tr("Position"), "E", tr("Slack")], lines)
        return Telling(tr("Pair {n}", n=now.t), caption, symbols, work, table)

    def weights(self, state: State) -> tuple[Floats, float]:
        """Of a linear machine, about the data's own origin."""
        beta, vectors = state.machine.beta, state.machine.vectors
        w = denoised(beta @ vectors, abs(beta) @ abs(vectors))
        return w, float(denoised(state.machine.bias - w @ self.origin))

    def _solved(self, step: Step[State]) -> Telling:
        state, beta = step.state, step.state.machine.beta
        rows, inside = state.problem.rows[state.now.beta != 0], int((slack(state) > 0).sum())
        short = trn("{n} point falls short of its margin.", "{n} points fall short of their margins.", inside)
        caption = join(
            tr("No pair can raise W any further.") if state.now.optimal else tr("The limit on pairs has been reached."),
            tr("Only the {count} support vectors have α above 0, and only they shape the border.", count=len(rows)),
            short if inside else None,
        )
        work: list[Work | str] = [rf"b={tex(round(state.machine.bias, 12))},\ \Vert w\Vert^2={tex(state.square)}"]
        square = term(state.square)
        if self.linear:
            w, b = self.weights(state)
            square = total((term(part) ** 2 for part in w), 2)
            work = [Work("w_1", dot(beta, self.job.X[rows, 0]), w[0]), rf"w={tex(w)},\ b={tex(b)}"]
        if "margin" in step.measures:
            work.append(Work(r"2/{\Vert w\Vert}", 2 / sqrt(square), step.measures["margin"]))
        dual = term(abs(beta).sum(), tie=self.job.tie(rows)) - term(state.square) / 2
        work.append(Work("W", dual, state.problem.objective(state.now)))
        if "primal_objective" in step.measures:
            work.append(self._cost(state))
            met = state.now.optimal and abs(state.primal - dual.evaluate()) < 0.02 * state.primal
            caption = join(
                caption, tr("The primal P has come down to meet W, so both are at their best.") if met else None
            )
        symbols = [self.rule, r"W=\Sigma_i\,\alpha_i-\Vert w\Vert^2/2"]
        return Telling(tr("{first} against {second}", **self._names(state)), caption, symbols, work, self._table(state))

    def _trained(self, step: Step[State]) -> Telling:
        state, machine, job = step.state, step.state.machine, self.job
        i = step.picked_row(job, int(slack(state).argmax()))
        if self.linear:
            w, b = self.weights(state)
            f = dot(w, job.X[i]) + b
        else:
            f = dot(machine.beta, self.kernel(job.X[[i]], machine.vectors), 2) + machine.bias
        found = state.problem.y[i] - state.now.wanted[i] + machine.bias
        work = [Work("f(x)", f, found, tie=job.tie(i, pick=True)), self.lesson.accuracy_work(step)]
        sign = tr("The class is {first} where f is positive, and {second} elsewhere.", **self._names(state))
        caption = join(sign, verdict(step.measures))
        return Telling(tr("The trained machine"), caption, [self.rule, ACCURACY], work, self._table(state))

    def _vote(self, step: Step[State]) -> Telling:
        count, K = len(step.state.voters), term(len(np.unique(self.job.y)))
        how = tr("The {count} machines vote, and the class with most votes wins; of equals, the first.", count=count)
        work = [Work("M", K * (K - 1) / 2, count), self.lesson.accuracy_work(step)]
        return Telling(tr("The vote"), join(how, verdict(step.measures)), ["M=K(K-1)/2", ACCURACY], work)

    def _table(self, state: State) -> Table:
        job, alpha, short, rows = self.job, abs(state.now.beta), slack(state), state.problem.rows
        order = [i for i in np.argsort(alpha, kind="stable") if alpha[i]][:50]
        lines = [Row([vector(job.X[rows[i]], job.digits), alpha[i], short[i]], int(job.y[rows[i]])) for i in order]
        return Table(tr("Support vectors"), [tr("Position"), "α", tr("Slack")], lines)
