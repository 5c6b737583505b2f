from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.endings import LESSON_DATA, Unsuitable
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Lesson, Measures, Step
from mllab.lessonkit.metric_use import USE_EUCLIDEAN, chosen_metric
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Telling
from mllab.lessons.clustering.matrix import PointDistances
from mllab.lessons.optimisation.aco.about import Settings
from mllab.lessons.optimisation.aco.algorithm import Phase, Rules, State, colony, greedy_length
from mllab.lessons.optimisation.aco.story import PHASES, Story, drawn, walked
from mllab.lessons.optimisation.aco.tsplib import WEIGHTS
from mllab.maths.distances import Metric
from mllab.maths.history import Round
from mllab.scene.charts import Curve, bars, chart
from mllab.scene.frame import NO_PLOT, PLANE, Key, Plot, Pointer, Probe
from mllab.scene.marks import Labels, Mark, Paths, Points, Role, Segments
from mllab.text import percent, tr

WATCHED: dict[Round, int] = {(1,): 3, (15,): 2}  # iterations shown in full, with so many of the first ant's choices
MOST_EDGES, NEAREST, NUMBERED = 1200, 7, 60
TRAIL, BEST, ANT = 0, 1, 5  # colours


class AntColony(Lesson[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        if len(job.X) < 3:
            raise Unsuitable(tr("A round trip needs at least three cities. Draw some more."), LESSON_DATA)
        if not np.ptp(job.X, axis=0).any():
            raise Unsuitable(tr("All the cities are in one place, so every tour has length 0."), LESSON_DATA)
        self.D = _distances(job)
        np.fill_diagonal(self.D, 0)
        if (job.distances is not None or self.settings.metric == "file") and connected_components(self.D == 0)[0] == 1:
            raise Unsuitable(tr("Distances of 0 link all the cities, so a tour may have no length."), LESSON_DATA)
        greedy, s = greedy_length(self.D), self.settings
        if greedy < (1e-9 if s.metric == "cosine" and job.distances is None else 1e-150):
            raise Unsuitable(tr("By this distance, all the cities are in one place."), USE_EUCLIDEAN)
        Q = job.chose("q", max(s.q or greedy, 1e-150))
        self.rules = Rules(
            s.variant == "max-min", s.ants, s.iterations, s.alpha, s.beta, s.rho, Q, s.patience, s.two_opt
        )
        self.story = Story(job, self.D, self.rules)
        self.lengths = np.zeros((s.iterations, 3))  # t, best and mean, of the iterations that get no step too

    def run(self, rng: Rng) -> Iterator[State]:
        for state in colony(self.D, self.rules, rng):
            if state.phase is Phase.EVAPORATE:
                self.lengths[state.round[0] - 1] = state.round[0], state.best_length, state.lengths.mean()
            yield state

    def pace(self) -> Pace:
        return dict.fromkeys((Phase.BUILD, Phase.POLISH, Phase.EVAPORATE), Keep(first=2)) | {
            Phase.CHOOSE: Keep(),
            Phase.DEPOSIT: Keep(first=20, growth=1.09, of=self.rules.iterations),
            Phase.RESTART: Keep(first=4, counted=True),
        }

    def notable(self, state: State) -> bool:
        choices = WATCHED.get(state.round, 0)
        return choices > 0 and (state.phase is not Phase.CHOOSE or len(walked(state)) <= choices)

    def progress(self, state: State) -> float:
        return _measured(state) / self.rules.iterations

    def measure(self, state: State) -> Measures:
        if not (t := _measured(state)):
            return {}
        mean = float(state.lengths.mean())
        return {"iteration": t, "evaluations": t * self.rules.ants, "best": state.best_length, "mean": mean}

    def tell(self, step: Step[State]) -> Telling:
        return self.story.tell(step)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, choosing = step.state, self.job, step.state.phase is Phase.CHOOSE
        # Evaporation is drawn to the scale of the step before, or nothing would seem to change.
        scale = state.earlier if state.phase is Phase.EVAPORATE and state.earlier is not None else state.tau
        marks, legend = self._walk(state) if choosing else self._tours(state, step.before)
        faint = state.phase in (Phase.CHOOSE, Phase.BUILD, Phase.POLISH, Phase.DONE)
        marks = [*self._trails(state.tau, scale, 0.45 if faint else 1), *marks, job.cloud(Role.INK)]
        if choosing:
            ant = Points(key="ant", xy=job.xy[walked(state)[-1:]], colour=ANT, size=24, outlined=True)
            marks += [ant, self._odds(state)]
        if len(job.xy) <= NUMBERED:
            marks.append(
                Labels(
                    key="names",
                    xy=job.xy,
                    text=self.story.names,
                    anchor="below",
                    colour=Role.MUTED,
                    size=13,
                )
            )
        now = [step.measures[name] for name in ("iteration", "best", "mean") if step.measures]
        lengths = np.vstack(
            [self.lengths[: max(_measured(state) - 1, 0) : 1 + _measured(state) // 700], np.reshape(now, (-1, 3))]
        )
        best, mean = Curve(tr("best"), lengths[:, :2], BEST), Curve(tr("mean"), lengths[:, ::2], Role.MUTED)
        return {
            PLANE: job.plane(marks, [Key(tr("pheromone"), TRAIL, "line"), *legend], job.bounds.scaled(1, 1.06)),
            "progress": chart([best, mean], tr("iteration"), min(20, self.rules.iterations), from_zero=False),
            "edges": self._edges(step, scale),
            "matrix": self._matrix(state.best),
        }

    def _matrix(self, tour: Ints) -> Plot:
        """Where it is the data, with the tour's edges tinted."""
        if self.job.distances is None:
            return NO_PLOT
        return PointDistances(self.job, Metric("given", table=self.job.distances)).plot(tour, np.roll(tour, -1), BEST)

    def _trails(self, tau: Floats, scale: Floats, opacity: float) -> list[Mark]:
        """Full width is a tour that holds all the pheromone. Edges too thin to draw are paler instead."""
        i, j = np.triu_indices(len(tau), 1)
        width = np.minimum(11 * (tau[i, j] * len(tau) / scale[i, j].sum()) ** 0.9, 12)
        shown = np.lexsort((self.D[i, j], -width))[:MOST_EDGES]
        bands, xy = np.digitize(width[shown], (0.15, 0.3, 0.6, 1.3)), self.job.xy
        marks: list[Mark] = []
        for band, strength in enumerate((0.07, 0.12, 0.2, 0.55), 1):
            edges = shown[bands == band]
            marks.append(
                Segments(
                    key=f"trails{band}",
                    start=xy[i[edges]],
                    end=xy[j[edges]],
                    width=np.maximum(width[edges], 1),
                    colour=TRAIL,
                    opacity=opacity * strength,
                    motion="fade",
                )
            )
        return marks

    def _loop(self, key: str, tours: Ints, **look: Any) -> Segments:
        xy = self.job.xy
        return Segments(key=key, start=xy[tours.ravel()], end=xy[np.roll(tours, -1, axis=-1).ravel()], **look)

    def _tours(self, state: State, before: State) -> tuple[list[Mark], list[Key]]:
        if state.phase in (Phase.START, Phase.EVAPORATE):
            return [], []
        if state.phase in (Phase.BUILD, Phase.POLISH) or (
            state.phase is Phase.DEPOSIT and before.phase is Phase.EVAPORATE and self.rules.max_min
        ):
            others = state.tours[: 3000 // len(self.D) if state.phase is Phase.BUILD else 0]
            others = state.path if state.phase is Phase.POLISH and state.path is not None else others
            marks: list[Mark] = [
                self._loop(
                    "others",
                    others,
                    colour=Role.MUTED,
                    opacity=0.2 if state.phase is Phase.BUILD else 0.8,
                    width=1.2,
                    motion="grow",
                ),
                self._loop(str(state.phase), state.tours[state.lengths.argmin()], colour=ANT, width=4, motion="grow"),
            ]
            return marks, [Key(tr("this iteration's best"), ANT, "line")]
        return [
            self._loop("best", state.best, colour=BEST, width=6 if state.phase is Phase.DONE else 2, motion="fade")
        ], [Key(tr("best so far"), BEST, "line")]

    def _walk(self, move: State) -> tuple[list[Mark], list[Key]]:
        xy, here, p = self.job.xy, walked(move)[-1], self.story.chances(move.tau, walked(move))
        options = np.flatnonzero(p > 0.002)
        marks: list[Mark] = [
            Segments(
                key="options",
                start=xy[[here] * len(options)],
                end=xy[options],
                colour=2,
                width=1.5 + 16 * p[options],
                opacity=0.6,
                motion="fade",
            ),
            Paths(key="walked", lines=[xy[walked(move)]], colour=ANT, width=4),
            Segments(
                key="drawn", start=xy[[here]], end=xy[[drawn(move)]], colour=ANT, width=3, arrow=True, motion="grow"
            ),
        ]
        return marks, [Key(tr("chance"), 2, "line"), Key(tr("the ant"), ANT, "circle")]

    def _odds(self, move: State) -> Labels:
        p = self.story.chances(move.tau, walked(move))
        likely = [drawn(move), *(j for j in np.argsort(-p)[:5].tolist() if j != drawn(move) and p[j] > 0.002)]
        return Labels(
            key="odds",
            xy=self.job.xy[likely],
            text=[percent(p[j]) for j in likely],
            anchor="above",
            size=16,
            bold=True,
            motion="cut",
        )

    def _edges(self, step: Step[State], scale: Floats) -> Plot:
        """The pheromone from one city to its nearest: the ant's, or where the worked edge begins."""
        state = step.state
        city = walked(state)[-1] if state.phase is Phase.CHOOSE else step.picked_row(self.job, 0)
        order = np.argsort(self.D[city], kind="stable")
        near, names = order[order != city][:NEAREST], self.story.names
        top = float(max(scale[city, near].max(), state.tau[city, near].max()))
        title = tr("Pheromone from city {i} to its nearest", i=names[city])
        plot = bars([names[j][:8] for j in near], state.tau[city, near], TRAIL, title=title)
        return replace(plot, bounds=plot.bounds._replace(y0=-0.36 * top, y1=1.4 * top)) if top > 1e-100 else plot

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        xy, names = self.job.xy, self.story.names
        if pointer.panel != PLANE or (city := pointer.nearest(xy, 60)) is None:
            return None
        tau, p = step.state.tau, self.story.chances(step.state.tau, np.array([city]))
        likely = np.argsort(-p)[: min(4, len(p) - 1)]
        text = [tr("An ant that starts at city {i} goes:", i=names[city])]
        text += [
            tr("to {j}: {p} (τ = {tau}, d = {d})", j=names[j], p=percent(p[j]), tau=tau[city, j], d=self.D[city, j])
            for j in likely
        ]
        return Probe(
            text,
            {
                PLANE: [
                    Segments(
                        key="likely",
                        start=xy[[city] * len(likely)],
                        end=xy[likely],
                        colour=2,
                        width=1.5 + 12 * p[likely],
                    )
                ]
            },
        )

    def result(self, state: State) -> dict[str, Any]:
        tour = np.roll(state.best, -int(state.best.argmin())) if len(state.best) else state.best
        return {
            "tour": self.job.train.rows[tour].tolist(),
            "length": state.best_length,
            "evaluations": _measured(state) * self.rules.ants,
        }


def _distances(job: Job) -> Floats:
    data = job.data
    if job.value(Settings.metric) != "file" or job.distances is not None:
        return chosen_metric(job).between(job.X, job.X)
    if not data.edges:
        job.notes.append(tr("This data has no distances of its own, so they are Euclidean."))
        return Metric().between(job.X, job.X)
    if data.edges not in WEIGHTS:
        raise Unsuitable(tr("ML Lab cannot measure distance as {kind}.", kind=data.edges), USE_EUCLIDEAN)
    # As the file has them, whichever are drawn and however they are scaled.
    axes = [c.values[job.train.rows] for c in data.columns if not c.is_id and c.levels is None]
    axes = axes[: 3 if data.edges.endswith("3D") else 2]
    if len(axes) < 2 or not (np.abs(axes) < 1e100).all():
        raise Unsuitable(tr("The file's own distances need all the coordinates of every city."), USE_EUCLIDEAN)
    job.notes.append(tr("Distances are TSPLIB's {kind}, in whole numbers.", kind=data.edges))
    return WEIGHTS[data.edges](np.column_stack(axes))


def _measured(state: State) -> int:
    """How many iterations' tours are known. While the ants walk, theirs are not."""
    return max(state.round, default=0) - (state.phase is Phase.CHOOSE)


LESSON = AntColony
