from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mllab.arrays import Floats, Ints, Rng
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessons.clustering.base import Clustering
from mllab.lessons.clustering.centres import nearest_probe, nearest_regions, numbered_centres
from mllab.lessons.clustering.common import require_distinct
from mllab.lessons.clustering.kmeans.algorithm import choose_centres
from mllab.lessons.measures.mapreduce.about import MODES
from mllab.lessons.measures.mapreduce.algorithm import Round, batch, stream
from mllab.lessons.measures.mapreduce.diagram import machines
from mllab.maths.distances import Metric
from mllab.maths.labels import from_members
from mllab.scene.charts import Curve, chart
from mllab.scene.frame import PLANE, Explanation, Key, Plot, Pointer, Probe, Row, Table
from mllab.scene.marks import Mark, Role
from mllab.text import join, listed, tex, tr, vector

NARRATED, WINDOWS, FAILING = 2, 10, 2  # rounds told phase by phase, rounds in a stream, and the round that fails
MAP = r"x\mapsto(j,(x,1)),\quad j=\arg\min_j\ d(x,\mu_j)"


@dataclass(frozen=True)
class State:
    phase: str  # partition, map, fail, rerun, combine, shuffle, reduce, converged, limit or done
    done: Round
    labels: Ints | None


class MapReduce(Clustering[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.k, self.mode = self.values["k"], self.values["mode"]
        require_distinct(job.X, self.k)

    def run(self, rng: Rng) -> Iterator[State | None]:
        X, v = self.job.X, self.values
        centres = choose_centres(X, self.k, X[:0], False, Metric(), rng)
        self.parts = np.array_split(rng.permutation(len(X)), min(v["machines"], len(X)))
        self.traffic: dict[str, list[int]] = {}
        rounds = []
        for mode in MODES:  # all three are run, to compare them
            self.traffic[mode] = [0]
            source = batch(X, self.parts, centres, v["combine"], mode == "cached", v["max_rounds"])
            for done in stream(X, self.parts, centres, v["combine"], WINDOWS) if mode == "streaming" else source:
                again = done.mapped[-1].sum() * X.shape[1] + centres.size if self._fails(done) else 0
                self.traffic[mode].append(self.traffic[mode][-1] + done.traffic + int(again))
                rounds += [done] * (mode == self.mode)
                yield None
        yield State("partition", rounds[0], None)
        for done in rounds:
            phases = ["fail", "rerun"] if self._fails(done) else ["map"]
            phases += [*["combine"] * v["combine"], "shuffle"]
            yield from (State(phase, done, done.labels) for phase in [*phases * (done.number <= NARRATED), "reduce"])
        ending = (
            "done" if self.mode == "streaming" else "converged" if (done.moved_to == done.centres).all() else "limit"
        )
        yield State(ending, done, Metric().nearest(X, done.moved_to)[0])

    def _fails(self, done: Round) -> bool:
        return self.values["fail"] and done.number == FAILING

    def labels(self, state: State) -> Ints | None:
        return state.labels

    def _finished(self, state: State) -> int:
        return state.done.number - (state.phase not in ("reduce", "converged", "limit", "done"))

    def measure(self, state: State) -> Measures:
        return {"traffic": self.traffic[self.mode][self._finished(state)], **super().measure(state)}

    def _centres(self, state: State) -> Floats:
        return state.done.moved_to if self._finished(state) == state.done.number else state.done.centres

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, colours, centres = step.state, self.colours(step.state), self._centres(step.state)
        if state.phase == "partition":
            marks: list[Mark] = [self.job.cloud(from_members(len(colours), enumerate(self.parts)))]
            legend = [Key(tr("machine {i}", i=i + 1), i) for i in range(len(self.parts))]
        else:
            colours = np.where(colours == Role.NONE, Role.FAINT, colours)
            if state.phase == "fail":
                colours[self.parts[-1]] = Role.NONE
            marks, legend = (
                [*nearest_regions(self.job, centres, Metric()), self.job.cloud(colours), numbered_centres(centres)],
                [],
            )
        upto = None if state.phase in ("converged", "limit", "done") else self._finished(state) + 1
        curves = [
            Curve(MODES[mode], np.array(list(enumerate(moved[:upto])), float), 4 + i, mode != self.mode)
            for i, (mode, moved) in enumerate(self.traffic.items())
        ]
        diagram = machines(state.phase, state.done, np.array(list(map(len, self.parts))))
        return {PLANE: self.job.plane(marks, legend), "traffic": chart(curves, tr("round"), 6), "machines": diagram}

    def explain(self, step: Step[State]) -> Explanation:
        phase, done, m = step.state.phase, step.state.done, len(self.parts)
        if phase == "partition":
            caption = tr(
                "A simulated cluster: the {count} points are dealt out, about {each} to a machine. No machine sees "
                "the others' points.",
                count=len(self.job.X),
                each=len(self.parts[0]),
            )
            return Explanation(
                tr("Partition"), caption, 1, ["n/m"], [f"{len(self.job.X)}/{m}={tex(len(self.job.X) / m)}"]
            )
        if phase in ("converged", "limit", "done"):
            return self._compare(phase)
        heading = tr("Round {t} · {phase}", t=done.number, phase="map" if phase in ("fail", "rerun") else phase)
        made, sent, j = int(done.mapped.sum()), int(done.sent.sum()), int(done.counts.argmax())
        if phase == "reduce":
            caption = tr(
                "Each reducer adds up what it was sent, and divides by the count. Centre {j} becomes the mean of "
                "{count} points that no one machine has seen together.",
                j=j + 1,
                count=done.counts[j],
            )
            digits = self.job.digits
            total, mean = tex(done.sums[j], digits + 1), tex(done.moved_to[j], digits)
            filled = rf"\mu_{{{j + 1}}}=\frac{{{total}}}{{{done.counts[j]}}}={mean}"
            rows = [Row([i + 1, done.counts[i], vector(done.moved_to[i], digits)], i, i == j) for i in range(self.k)]
            table = Table(tr("New centres"), [tr("Key"), tr("Points"), tr("Position")], rows)
            return Explanation(heading, caption, 6, [r"\mu_j=\frac{\Sigma\,s}{\Sigma\,c}"], [filled], table)
        fetch = tr("Each machine fetches its points.") if done.read.any() else tr("The points are already in memory.")
        line, symbols, caption = {
            "map": (
                3,
                MAP,
                join(
                    fetch,
                    tr("For each, it emits a record whose key is the nearest centre: {count} in all.", count=made),
                ),
            ),
            "fail": (
                3,
                MAP,
                join(
                    fetch, tr("But machine {i} fails, and its records are lost. The other machines' work stands.", i=m)
                ),
            ),
            "rerun": (
                3,
                MAP,
                tr(
                    "A map task depends only on its input, so it is simply run again on a copy of its {count} points. "
                    "The result is the same.",
                    count=done.mapped[-1].sum(),
                ),
            ),
            "combine": (
                4,
                r"(j,(s,c))=(j,(\Sigma\,x,\Sigma\,1))",
                tr(
                    "Each machine adds up its own records, key by key. {made} records shrink to {sent} before "
                    "anything is sent.",
                    made=made,
                    sent=sent,
                ),
            ),
            "shuffle": (
                5,
                r"(j,(s,c))\to\text{reducer}(j)",
                tr("{sent} records cross the network, so that all with one key meet at one reducer.", sent=sent),
            ),
        }[phase]
        counts = (done.mapped if line == 3 else done.sent)[: m - (phase == "fail")]
        rows = [Row([i + 1, listed(map(str, row[:12]))]) for i, row in enumerate(counts.tolist())]
        filled = "+".join(map(str, counts.sum(axis=1).tolist() or [0])) + f"={counts.sum()}"
        return Explanation(
            heading, caption, line, [symbols], [filled], Table(tr("Records"), [tr("Machine"), tr("For each key")], rows)
        )

    def _compare(self, phase: str) -> Explanation:
        verdict = {
            "converged": tr("No centre moved. This is the answer that k-means gives on one machine."),
            "limit": tr("The last allowed round is over."),
            "done": tr("The stream has ended. Each point was seen once, so the centres are only an estimate."),
        }[phase]
        totals = {mode: moved[-1] for mode, moved in self.traffic.items()}
        caption = join(verdict, tr("In all, {count} numbers were moved.", count=totals[self.mode]))
        rows = [
            Row([MODES[mode], len(self.traffic[mode]) - 1, total], chosen=mode == self.mode)
            for mode, total in totals.items()
        ]
        table = Table(tr("The three styles"), [tr("Style"), tr("Rounds"), tr("Numbers moved")], rows)
        symbols = r"T=\Sigma_t\,(n_t\,d+(m+1)\,k\,d+r_t(d+2))"
        return Explanation(tr("The job is done"), caption, 7, [symbols], [f"T={tex(totals[self.mode])}"], table)

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        return nearest_probe(self.job, self._centres(step.state), Metric(), pointer)

    def result(self, state: State) -> dict[str, Any]:
        moved = {mode: totals[-1] for mode, totals in self.traffic.items()}
        return {**super().result(state), "centres": self._centres(state).tolist(), "moved": moved}


LESSON = MapReduce
