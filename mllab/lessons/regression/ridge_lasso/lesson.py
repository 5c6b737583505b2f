from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.preparation import check_powers
from mllab.lessonkit.room import require_room, require_width
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.regression import common
from mllab.lessons.regression.linear_regression.algorithm import Features
from mllab.lessons.regression.ridge_lasso.about import Code, Settings
from mllab.lessons.regression.ridge_lasso.algorithm import STRENGTHS, Phase, State, moments, regularise, strengths_for
from mllab.maths.scaling import denoised, standard_units
from mllab.scene.charts import bars
from mllab.scene.formula import Work, dot, maximum, others, term, total
from mllab.scene.frame import LOWEST, PLANE, Axis, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.marks import Ellipses, Field, Mark, Paths, Points, Regions, Role, Rule, Segments
from mllab.scene.ties import Tie
from mllab.text import Words, join, number, quoted, superscript, tr

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.START),
    Phase.STEP: (tr("One weight"), Code.STEP),
    Phase.SOLVED: (tr("The solution"), Code.UNTIL),
    Phase.PATH: (tr("The path"), Code.PATH),
    Phase.VALIDATE: (tr("Cross-validation"), Code.VALIDATE),
    Phase.CONVERGED: (tr("The fitted model"), Code.ANSWER),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.ANSWER),
}
MOST_WEIGHTS, MOST_DRAWN = 300, 12
NOTHING, LAMBDA = Plot([], Bounds(0, 1, 0, 1)), Axis("λ", log=True)


class RidgeLasso(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        s, (n, d) = self.settings, job.X.shape
        if n < 2:
            raise Unsuitable(tr("There are too few rows to set any aside for a test."), LESSON_DATA)
        require_width(job, MOST_WEIGHTS, Settings.degree)
        require_room(job, lambda n, p: n * (5 * d * p + 2 * STRENGTHS), Settings.degree)
        if s.standardise:
            job.notes.append(tr("The weights apply to standardised columns."))
        else:
            check_powers(job.X, s.degree)
        X = np.asfortranarray(job.X)  # a column at a time, as it is read
        low, span = standard_units(X) if s.standardise else (np.zeros(d), np.ones(d))
        self.features = Features(low, span, s.degree)
        self.centre, self.unit = standard_units(powers := np.asfortranarray(self.features.of(X)[:, 1:]))
        self.unit = self.unit if s.standardise else np.ones(len(self.unit))
        self.F, self.lasso = (powers - self.centre) / self.unit, s.penalty == "l1"
        self.names = [name + superscript(p) for name in job.names for p in range(1, s.degree + 1)]
        self.G, self.c = moments(self.F, job.y)
        self.logs = np.log10(strengths_for(self.G, self.c, self.lasso))

    def run(self, rng: Rng) -> Iterator[State | None]:
        s, y = self.settings, self.job.y
        return regularise(self.F, y, s.strength, self.lasso, s.sweeps, rng.permutation(len(y)) % s.folds, s.tune)

    def pace(self) -> Pace:
        steps = Keep(first=min(2 * len(self.c) + 2, 9), growth=2, of=self.settings.sweeps * len(self.c), counted=True)
        return {Phase.STEP: steps, Phase.PATH: Keep(first=1, of=STRENGTHS, spread=12)}

    def predict(self, state: State, X: Floats) -> Floats:
        F = self.F if X is self.job.X else (self.features.of(X)[:, 1:] - self.centre) / self.unit
        return self.job.y.mean() + F @ state.w

    def measure(self, state: State) -> Measures:
        found, w = common.errors(self.job, lambda X: self.predict(state, X)), state.w
        objective = found["train_mse"] / 2 + state.strength * (np.abs(w).sum() if self.lasso else w @ w / 2)
        return {"strength": state.strength, "nonzero": int(np.count_nonzero(w)), "objective": objective, **found}

    def _coefficients(self, state: State) -> tuple[float, Floats]:
        """In the units of the data as it was loaded."""
        job, f, w = self.job, self.features, state.w / self.unit
        loaded = replace(f, low=f.low * job.scale + job.offset, span=f.span * job.scale)
        intercept, rows = loaded.in_own_units(np.append(job.y.mean() - self.centre @ w, w))
        return intercept, rows.ravel()

    def result(self, state: State) -> dict[str, Any]:
        intercept, coefficients = self._coefficients(state)
        found = {"intercept": intercept, "coefficients": dict(zip(self.names, coefficients.tolist(), strict=True))}
        if state.path is not None and state.errors is not None:
            errors, strengths = state.errors.mean(axis=0), (10**self.logs).tolist()
            found |= {"strengths": strengths, "path": state.path.tolist(), "validation_errors": errors.tolist()}
            found["best_strength"] = strengths[errors.argmin()]
        return {"predictions": self.job.predictions(lambda X: self.predict(state, X)), **found}

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, shown = step.state, min(len(self.c), MOST_DRAWN)
        return {
            "bowl": self._bowl(step),
            PLANE: common.fit_plane(self.job, lambda X: self.predict(state, X)),
            "weights": bars(self.names[:shown], denoised(state.w[:shown], np.abs(state.w).max()), np.arange(shown)),
            "path": NOTHING if state.path is None else self._path(state, state.path),
            "errors": NOTHING if state.errors is None else self._errors(state.errors),
        }

    def _bowl(self, step: Step[State]) -> Plot:
        """Over the first two weights, with any others held where they are now. A lone weight gets an idle partner."""
        G, c, w = np.pad(self.G, (0, 1)), np.append(self.c, 0), np.append(step.state.w, 0)
        H, now, was = G[:2, :2], w[:2], np.append(step.before.w, 0)[:2]
        lowest = np.linalg.lstsq(H, c[:2] - G[:2, 2:] @ w[2:])[0]

        def excess(xy: Floats) -> Floats:
            return ((xy - lowest) @ H * (xy - lowest)).sum(axis=1)

        steady = np.linalg.solve(G + np.diag(0.01 * np.diag(G) + 1e-300), c)[:2]  # so that the picture stands still
        reach = np.abs(steady).sum() or 1.0
        box = Bounds.around(np.array([[-reach, -reach], [reach, reach]]) * 0.8 + 0.35 * steady, 0)
        curvatures, axes = np.linalg.eigh(H)
        radii = np.sqrt(excess(now[None]).clip(0) / curvatures.clip(1e-200)).clip(0, 100 * reach)
        angles = np.linspace(0, 2 * np.pi, 4 if self.lasso else 90, endpoint=False)
        ball = np.linalg.norm(now, 1 if self.lasso else 2) * np.column_stack([np.cos(angles), np.sin(angles)])
        marks: list[Mark] = [
            Field(key="bowl", at=excess, levels=np.linspace(0, np.sqrt(excess(box.corners()).max()) or 1, 10) ** 2),
            Rule(key="across", at=0, colour=Role.MUTED),
            Rule(key="up", at=0, vertical=True, colour=Role.MUTED),
            Regions(key="ball", polygons=[ball], colour=Role.ACCENT, fill=2, outline=2.5),
            Ellipses(key="ellipse", centres=lowest[None], axes=(axes * radii)[None], colour=Role.WARNING, width=3),
            Segments(key="move", start=was[None], end=now[None], width=2.5, motion="grow"),
            Points(key="lowest", xy=lowest[None], shape="cross", size=20, colour=Role.WARNING),
            Points(key="now", xy=now[None], size=15),
        ]
        legend = [Key(tr("equal error"), Role.WARNING, "line"), Key(tr("equal penalty"), Role.ACCENT, "line")]
        x, y, *_ = *(Axis(tr("weight of {name}", name=name)) for name in self.names[:2]), Axis()
        return Plot(marks, box, x, y, legend)

    def _path(self, state: State, path: Floats) -> Plot:
        drawn = np.arange(min(path.shape[1], 60))
        lines = [np.column_stack([self.logs[: len(path)], path[:, j]]) for j in drawn]
        ends, zero = np.concatenate(lines), np.column_stack([self.logs, 0 * self.logs])
        marks: list[Mark] = [
            Paths(key="paths", lines=lines, colour=drawn, width=2.6),
            Points(key="latest", xy=np.array([line[-1] for line in lines]), colour=drawn, size=10),
        ]
        if state.strength:
            at = np.log10(state.strength)
            marks.append(Rule(key="strength", at=at, vertical=True))
        legend = [Key(name, j, "line") for j, name in enumerate(self.names[:6])]
        return Plot(marks, Bounds.around(np.vstack([ends, zero])).scaled(1, 1.2), LAMBDA, Axis(), legend)

    def _errors(self, errors: Floats) -> Plot:
        mean = errors.mean(axis=0)
        xy = np.column_stack([self.logs, mean])
        marks = [
            Paths(key="errors", lines=[xy], colour=Role.ACCENT, width=2.6),
            Points(key="trials", xy=xy, colour=Role.ACCENT, size=np.where(mean == mean.min(), 16.0, 7.0)),
        ]
        box = Bounds.around(np.array([[self.logs[0], 0], [self.logs[-1], min(mean.max(), 2 * mean[0])]]))
        return Plot(marks, box, LAMBDA, Axis(tr("Mean squared error"), positive=True))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state = step.state
        if pointer.panel == "bowl":
            tried = self.measure(replace(state, w=np.append(pointer.xy[0], state.w[2:])[: len(state.w)]))
            text = tr("Here the error is {mse}, and the objective {total}.")
            return Probe([text.with_values(mse=tried["train_mse"], total=tried["objective"])])
        if pointer.panel in ("path", "errors") and state.path is not None:
            w = state.path[i := int(np.abs(self.logs[: len(state.path)] - pointer.x).argmin())]
            weights = [f"{name}: {number(value)}" for name, value in zip(self.names[:8], w, strict=False)]
            return Probe([f"λ = {number(10 ** self.logs[i])}", *weights])
        return common.probe(self.job, pointer, lambda X: self.predict(state, X))

    def tell(self, step: Step[State]) -> Telling:
        state, lam = step.state, step.state.strength
        used = tr("Weights in use: {used} of {all}.", used=int(step.measures["nonzero"]), all=len(state.w))
        if not state.w.any() and lam and state.phase is not Phase.PATH:
            used = tr("Every weight is 0: for a target in these units, that λ is too large.")
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The squared error is least at the cross, and the penalty at 0. The answer lies between them, and "
                    "λ = {strength} says how far.",
                    strength=lam,
                )
                return self._objective(step, tr("Two pulls"), caption)
            case Phase.STEP:
                return self._step(state)
            case Phase.SOLVED:
                shape = tr("The ellipse just touches the circle, which has no corner to catch it on an axis.")
                if self.lasso:
                    shape = tr("The ellipse just touches the diamond. At a corner, a weight is exactly 0.")
                caption = shape if state.settled else tr("The weights are still moving at the limit of passes.")
                return self._objective(step, tr("The solution"), join(caption, used))
            case Phase.PATH:
                caption = tr(
                    "As λ falls to {strength}, the weights may grow, and move towards the cross.", strength=lam
                )
                if state.path is not None and len(state.path) == 1:
                    caption = tr(
                        "Now λ is varied. At {strength}, next to nothing is left of the weights.", strength=lam
                    )
                return self._objective(step, tr("The path"), join(caption, used))
            case Phase.VALIDATE:
                return self._validate(step)
            case Phase.CONVERGED | Phase.LIMIT:
                whose = tr("This is the fit at the best λ = {strength}.")
                whose = whose if self.settings.tune else tr("This is the fit at your λ = {strength}.")
                caption = join(whose.with_values(strength=lam), used, common.verdict(step.measures))
                intercept, values = self._coefficients(state)
                pairs = zip(["1", *self.names], [intercept, *values], strict=True)
                table = Table(tr("In the data's own units"), [tr("Term"), tr("Coefficient")], list(map(Row, pairs)))
                return replace(self._objective(step, PHASES[state.phase][0], caption), table=table)
            case _:
                assert_never(state.phase)

    def _objective(self, step: Step[State], heading: Words, caption: Words) -> Telling:
        w = step.state.w
        used = [term(w[j], tie=Tie("bars", j) if j < MOST_DRAWN else None) for j in np.flatnonzero(w)]
        size = float(np.abs(w).sum() if self.lasso else w @ w / 2)
        parts = total(map(abs, used), 3) if self.lasso else total((each**2 for each in used), 3) / 2
        both = term(step.measures["train_mse"], tie=Tie("lowest")) / 2 + step.state.strength * term(
            size, tie=Tie("ball")
        )
        symbols = [r"L=\text{MSE}/2+\lambda P", r"P=\Sigma_j|w_j|" if self.lasso else r"P=\Sigma_j\,w_j^2\,/\,2"]
        return Telling(heading, caption, symbols, [Work("P", parts, size), Work("L", both, step.measures["objective"])])

    def _step(self, state: State) -> Telling:
        j, lam, size = state.j, state.strength, self.G[state.j, state.j]
        rho, rest = term(state.rho), np.flatnonzero(state.before * (np.arange(len(state.w)) != j))
        G, w = self.G[j, rest], state.before[rest]
        left = self.c[j] - (others(G * w) if len(rest) > 1 else dot(G, w))
        if not self.lasso:
            rule, moved = r"w_j=\rho\,/\,(G_{jj}+\lambda)", rho / (term(size) + lam)
            why = tr("Adding λ to the divisor shrinks its weight to {w}.", w=state.w[j])
        else:
            rule = r"w_j=\text{sign}(\rho)\max(|\rho|-\lambda,0)/G_{jj}"
            moved = (rho - lam if state.rho > 0 else rho + lam) / size if state.w[j] else maximum(abs(rho) - lam, 0)
            why = tr("That is more than λ, so its weight becomes {w}.", w=state.w[j])
            why = why if state.w[j] else tr("That is no more than λ, so its weight is exactly 0.")
        caption = tr(
            "With the others held, {name} goes with what they leave unexplained by |ρ| = {rho}.",
            name=quoted(self.names[j]),
            rho=abs(state.rho),
        )
        weight = Work("w_j", moved, state.w[j], tie=Tie("bars", j) if j < MOST_DRAWN else None)
        symbols = [r"G=X^TX/n,\quad c=X^Ty/n", r"\rho=c_j-\Sigma_{k\ne j}\,G_{jk}w_k", rule]
        heading = tr("Pass {n} · weight {j}", n=state.round[0], j=j + 1)
        return Telling(heading, join(caption, why), symbols, [Work(r"\rho", left, state.rho), weight] if size else [])

    def _validate(self, step: Step[State]) -> Telling:
        errors = step.state.errors
        assert errors is not None
        mean = errors.mean(axis=0)
        best = int(mean.argmin())
        i = step.picked("trials", best, len(mean))
        caption = tr(
            "The training error always prefers λ = 0. So each of {folds} parts is predicted from the others, and there "
            "λ = {strength} errs least.",
            folds=len(errors),
            strength=step.state.strength,
        )
        near = [k for k in range(best - 6, best + 7, 3) if 0 <= k < len(mean)]
        table = Table(
            tr("Some of those tried"),
            ["λ", "E"],
            [Row([10 ** self.logs[k], mean[k]], chosen=k == best) for k in near],
            LOWEST,
        )
        work = Work("E", total(errors[:, i], 3) / len(errors), mean[i], tie=Tie("trials", i, pick=True))
        return Telling(tr("Cross-validation"), caption, [r"E=\Sigma_k\,\text{MSE}_k\,/\,K"], [work], table)


LESSON = RidgeLasso
