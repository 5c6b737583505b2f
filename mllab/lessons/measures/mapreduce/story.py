"""What the MapReduce lesson says at each step."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import assert_never

import numpy as np

from mllab.arrays import Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.metric_use import distance
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.mapreduce.about import MODES, Code, Settings
from mllab.lessons.measures.mapreduce.algorithm import Phase, State
from mllab.maths.distances import Metric
from mllab.maths.labels import UNSEEN
from mllab.scene.formula import Expression, Work, others, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, listed, tr, vector

# The four stages go by their English names in both languages.
PHASES: Phases = {
    Phase.PARTITION: (tr("Partition"), Code.DEAL),
    Phase.MAP: ("map", Code.MAP),
    Phase.FAIL: (tr("One task fails"), Code.MAP),
    Phase.RERUN: (tr("Run it again"), Code.MAP),
    Phase.COMBINE: ("combine", Code.COMBINE),
    Phase.SHUFFLE: ("shuffle", Code.SHUFFLE),
    Phase.REDUCE: ("reduce", Code.REDUCE),
    Phase.CONVERGED: (tr("Converged"), Code.UNTIL),
    Phase.LIMIT: (tr("Stopped at the limit"), Code.UNTIL),
    Phase.DONE: (tr("The job is done"), Code.UNTIL),
}
MAP = [r"x\mapsto(j,(x,1))", r"j=\arg\min_j\ d(x,\mu_j)"]
VERDICTS = {
    Phase.CONVERGED: tr("No centre moved. This is the answer that k-means gives on one machine."),
    Phase.LIMIT: tr("The last allowed round is over."),
    Phase.DONE: tr("The stream has ended. Each point was seen once, so the centres are only an estimate."),
}


def _by_machine(values: Floats | Ints) -> Expression:
    return total((term(value, tie=Tie("mappers", i)) for i, value in enumerate(values)), 6)


@dataclass
class Story:
    job: Job
    settings: Settings
    parts: Sequence[Ints]

    def tell(self, step: Step[State], traffic: dict[str, Ints]) -> Telling:
        state = step.state
        match state.phase:
            case Phase.PARTITION:
                return self._partition()
            case Phase.MAP | Phase.FAIL | Phase.RERUN:
                return self._map(step)
            case Phase.COMBINE:
                return self._combine(step)
            case Phase.SHUFFLE:
                return self._shuffle(state)
            case Phase.REDUCE:
                return self._reduce(step)
            case Phase.CONVERGED | Phase.LIMIT | Phase.DONE:
                return self._compare(state, traffic)
            case _:
                assert_never(state.phase)

    def _partition(self) -> Telling:
        n, sizes = len(self.job.X), list(map(len, self.parts))
        caption = tr(
            "A simulated cluster: the {count} points are dealt out, about {each} to a machine. No machine sees "
            "the others' points.",
            count=n,
            each=sizes[0],
        )
        work = Work("n/m", term(n) / term(len(sizes), tie=Tie("mappers")), np.mean(sizes))
        return Telling(tr("Partition"), caption, [r"n_i\approx n/m"], [work])

    def _records(self, state: State, caption: Words, symbols: list[str], work: list[Work], counts: Ints) -> Telling:
        """With each machine's records, and their total."""
        stage = "map" if state.phase in (Phase.FAIL, Phase.RERUN) else str(state.phase)
        rows = [Row([i + 1, listed(map(str, row[:12]))]) for i, row in enumerate(counts.tolist())]
        table = Table(tr("Records"), [tr("Machine"), tr("For each key")], rows)
        work = [*work, Work("r", _by_machine(counts.sum(axis=1)), counts.sum())]
        return Telling(tr("Round {t} · {phase}", t=state.done.number, phase=stage), caption, symbols, work, table)

    def _point(self, step: Step[State], rows: Ints) -> int:
        """The one to work: the first of these, or another of them that was clicked."""
        return step.picked_row(self.job, int(rows[0]), np.isin(np.arange(len(self.job.X)), rows))

    def _map(self, step: Step[State]) -> Telling:
        state, done, m = step.state, step.state.done, len(self.parts)
        fetch = tr("Each machine fetches its points.") if done.read.any() else tr("The points are already in memory.")
        emits = tr(
            "For each, it emits a record whose key is the nearest centre: {count} in all.", count=done.mapped.sum()
        )
        caption, parts = join(fetch, emits), self.parts
        if state.phase is Phase.FAIL:
            lost = tr("But machine {i} fails, and its records are lost. The other machines' work stands.", i=m)
            caption, parts = join(fetch, lost), parts[:-1]
        elif state.phase is Phase.RERUN:
            caption = tr(
                "A map task depends only on its input, so it is simply run again on a copy of its {count} points. "
                "The result is the same.",
                count=done.mapped[-1].sum(),
            )
            parts = parts[-1:]
        rows, work = np.concatenate([*parts, np.empty(0, int)]), []
        if len(rows := rows[done.labels[rows] != UNSEEN]):
            i = self._point(step, rows)
            x, j = self.job.X[i], int(done.labels[i])
            way = distance(Metric(), x, done.centres[j], self.job.tie(i, pick=True), Tie("centres", j))
            work.append(Work(f"d_{{{j + 1}}}", way, Metric().nearest(x[None], done.centres)[1][0]))
        return self._records(state, caption, MAP, work, done.mapped[: m - (state.phase is Phase.FAIL)])

    def _combine(self, step: Step[State]) -> Telling:
        done, job = step.state.done, self.job
        caption = tr(
            "Each machine adds up its own records, key by key. {made} records become {sent} before anything is sent.",
            made=done.mapped.sum(),
            sent=done.sent.sum(),
        )
        i = self._point(step, np.flatnonzero(done.labels != UNSEEN))
        machine, j = next(m for m, rows in enumerate(self.parts) if i in rows), int(done.labels[i])
        rest = self.parts[machine][(done.labels[self.parts[machine]] == j) & (self.parts[machine] != i)]
        own = term(job.X[i, 0], tie=job.tie(i, pick=True))
        added = own + replace(others(job.X[rest, 0]), tie=job.tie(rest)) if len(rest) else own
        work = Work("s_1", added, done.partial[machine, j, 0], "", Tie("mappers", machine), job.digits)
        which = tr("The ringed point goes into machine {i}'s sum for key {j}.", i=machine + 1, j=j + 1)
        return self._records(
            step.state, join(caption, which), [r"(j,(s,c))=(j,(\Sigma\,x,\Sigma\,1))"], [work], done.sent
        )

    def _shuffle(self, state: State) -> Telling:
        sent = state.done.sent
        caption = tr("{sent} records cross the network, so that all with one key meet at one reducer.", sent=sent.sum())
        return self._records(state, caption, [r"(j,(s,c))\to\text{reducer}(j)"], [], sent)

    def _reduce(self, step: Step[State]) -> Telling:
        done, digits, k = step.state.done, self.job.digits, self.settings.k
        j = step.picked("centres", int(done.counts.argmax()), k)
        j = j if done.counts[j] else int(done.counts.argmax())
        caption = tr(
            "Each reducer adds up what it was sent, and divides by the count. Centre {j} becomes the mean of its "
            "{count} points.",
            j=j + 1,
            count=done.counts[j],
        )
        apart = self.settings.combine and np.count_nonzero(done.mapped[:, j]) > 1
        caption = join(caption, tr("No one machine has seen them together.") if apart else None)
        sums, counts = [_by_machine(column) for column in done.partial[:, j, :2].T], _by_machine(done.mapped[:, j])
        if self.settings.mode == "streaming" and done.number > 1:
            earlier = step.state.passes[-2]
            sums, counts = (
                [term(earlier.sums[j, a]) + done.partial[:, j, a].sum() for a in range(len(sums))],
                term(earlier.counts[j]) + done.mapped[:, j].sum(),
            )
            caption = join(caption, tr("The sum and count go on from the earlier rounds."))
        centre = Tie("centres", j, pick=True)
        work = [
            Work(rf"\mu_{{{j + 1},{a + 1}}}", sums[a] / counts, done.moved_to[j, a], "", centre, digits)
            for a in range(len(sums))
        ]
        rows = [Row([i + 1, done.counts[i], vector(done.moved_to[i], digits)], i, i == j) for i in range(k)]
        table = Table(tr("New centres"), [tr("Key"), tr("Points"), tr("Position")], rows)
        heading = tr("Round {t} · {phase}", t=done.number, phase="reduce")
        return Telling(heading, caption, [r"\mu_j=\frac{\Sigma\,s}{\Sigma\,c}"], work, table)

    def _compare(self, state: State, traffic: dict[str, Ints]) -> Telling:
        moved, passes, (k, d) = int(state.traffic[-1]), state.passes, state.centres.shape
        read, sent = (
            term(sum(part.sum() for part in parts)) for parts in zip(*((p.read, p.sent) for p in passes), strict=True)
        )
        parts = read * d + len(passes) * (term(len(self.parts), tie=Tie("mappers")) + 1) * k * d + sent * (term(d) + 2)
        symbols = r"T=n\,d+t\,(m+1)\,k\,d+r\,(d+2)"
        caption = join(
            VERDICTS[state.phase],
            tr("In all, {count} numbers were moved.", count=moved),
            tr("They are n points read, the centres in each of t rounds, and r records."),
        )
        if again := sum(done.resent for done in passes):
            parts, symbols = parts + again, symbols + "+F"
            caption = join(caption, tr("F were sent again after the failure."))
        rows = [
            Row([MODES[mode], len(own) - 1, own[-1]], chosen=mode == self.settings.mode)
            for mode, own in traffic.items()
        ]
        table = Table(tr("The three styles"), [tr("Style"), tr("Rounds"), tr("Numbers moved")], rows)
        return Telling(tr("The job is done"), caption, [symbols], [Work("T", parts, moved)], table)
