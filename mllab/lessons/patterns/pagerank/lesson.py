from collections.abc import Iterator
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Ints, Rng
from mllab.data.lists import numbered, typed_rows
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Ending, Remedy, Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.patterns.pagerank import diagram
from mllab.lessons.patterns.pagerank.about import Code, Settings
from mllab.lessons.patterns.pagerank.algorithm import Phase, State, pagerank
from mllab.scene.charts import LOG, Curve, chart
from mllab.scene.formula import Work, term, total
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, few, join, quoted, tr

DRAWN = 12  # nodes
RULE = r"r_i=d\,\Sigma_{j\to i}\frac{r_j}{L_j}+\frac{1-d}{n}"
PHASES: Phases = {
    Phase.START: (tr("Equal ranks"), Code.START),
    Phase.SPLIT: (tr("The matrix"), Code.SPLIT),
    Phase.NODE: (tr("One page"), Code.NODE),
    Phase.ROUND: (tr("Rank flows"), Code.ROUND),
    Phase.CONVERGED: (tr("Converged"), Code.STOP),
    Phase.LIMIT: (tr("Limit reached"), Code.STOP),
}


class PageRank(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        typed, restore = typed_rows(self.settings.edges), example(Settings.edges)
        typed = typed[[[name.lower() for name in row] for row in typed[:1]] == [["from", "to"]] :]
        if not typed:
            raise Unsuitable(tr("There are no links. Type one on each line, such as A, B."), restore)
        if wrong := [row for row in typed if len(row) > 2]:
            raise Unsuitable(
                tr("“{line}” has more than two names: from and to.", line=", ".join(wrong[0])[:40]), restore
            )
        self.names, rows, notes = numbered(typed)
        links = np.array([row for row in rows if len(row) == 2], int).reshape(-1, 2)
        self.n, (self.sources, self.targets) = len(self.names), np.unique(links, axis=0).T
        self.leaving = np.bincount(self.sources, minlength=self.n)
        self.drawn = np.sort(np.argsort(-np.bincount(self.targets, minlength=self.n), kind="stable")[:DRAWN])
        self.M = np.array(
            [np.isin(self.drawn, self._into(i)) / np.maximum(self.leaving[self.drawn], 1) for i in self.drawn]
        )
        job.notes += notes
        if len(self.sources) < len(links):
            job.notes.append(tr("A link that is given twice counts once."))
        if self.n > DRAWN:
            job.notes.append(tr("Of {n} pages, the {few} with most links in are drawn.", n=self.n, few=DRAWN))

    def _into(self, node: int) -> Ints:
        return self.sources[self.targets == node]

    def run(self, rng: Rng) -> Iterator[State]:
        s = self.settings
        return pagerank(self.n, self.sources, self.targets, s.damping, s.dead_ends == "spread", s.iterations)

    def pace(self) -> Pace:
        return {Phase.NODE: Keep(), Phase.ROUND: Keep(6, self.settings.iterations, growth=1.4)}

    def notable(self, state: State) -> bool:
        return state.node >= 0 and state.node in self.drawn

    def measure(self, state: State) -> Measures:
        if not state.round or state.phase is Phase.NODE:
            return {"total": state.old.sum()}
        return {"iteration": state.round[0], "total": state.ranks.sum(), "change": state.change}

    def _node(self, step: Step[State]) -> int:
        """The one that is worked."""
        state, drawn = step.state, self.drawn
        if state.phase is Phase.NODE:
            return state.node
        usual = self.leaving if state.phase is Phase.SPLIT else state.ranks.round(12)
        return int(drawn[step.picked("nodes", int(usual[drawn].argmax()), len(drawn))])

    def _place(self, node: int) -> int:
        """Among those that are drawn, or past their end."""
        return next(iter(np.flatnonzero(self.drawn == node).tolist()), DRAWN**2)

    def sketch(self, step: Step[State]) -> Sketches:
        state, drawn, at = step.state, self.drawn, self._place(self._node(step))
        names, lit = [self.names[i] for i in drawn], np.zeros_like(self.M)
        fresh = np.flatnonzero(drawn <= (state.node if state.phase is Phase.NODE else self.n if state.round else -1))
        ranks, seen = state.old[drawn], at < len(drawn)
        ranks[fresh] = state.ranks[drawn[fresh]]
        row, column = at if seen and state.round else -1, at if state.phase is Phase.SPLIT else -1
        if max(row, column) >= 0:
            lit[row if row >= 0 else (slice(None), column)] = 1
        graph = diagram.graph(names, self.M, ranks, state.old[drawn], fresh, lit)
        graph.title = tr("Drag from a node to add or remove a link")
        change = chart([Curve("", step.curve("iteration", "change"))], tr("Iteration"), 10, y=LOG)
        return {"graph": graph, "matrix": diagram.matrix(names, self.M, row, column), "change": change}

    def tell(self, step: Step[State]) -> Telling:
        state, i, title = step.state, self._node(step), self.phases[step.state.phase][0]
        name = quoted(self.names[i])
        match state.phase:
            case Phase.START:
                caption = tr(
                    "A surfer is equally likely to start on any of the {n} pages. Rank is the chance of being there.",
                    n=self.n,
                )
                return Telling(
                    title, caption, [r"r_i=1/n"], [Work("r", 1 / term(self.n), state.ranks[0], tie=Tie("nodes"))]
                )
            case Phase.SPLIT:
                dead = [quoted(self.names[j]) for j in np.flatnonzero(self.leaving == 0)]
                caption = join(
                    tr("A page splits its rank equally among its links out, which fills its column of M."),
                    tr("{name} has {count}.", name=name, count=self.leaving[i]),
                    tr("Dead ends, with none: {names}.", names=few(dead)) if dead else None,
                )
                share = 1 / term(self.leaving[i]) if self.leaving[i] else term(0)
                got = self.M[:, self._place(i)].max() or share.evaluate()  # its targets may not be drawn
                work = [Work("M", share, got, tie=Tie("nodes", self._place(i), pick=True))]
                return Telling(title, caption, [r"M_{ij}=1/L_j\quad(j\to i)"], work)
            case Phase.NODE:
                caption = tr(
                    "{name} gets {received} along its links in. The surfer follows a link with chance {d}, and "
                    "otherwise jumps anywhere.",
                    name=name,
                    received=state.received[i],
                    d=self.settings.damping,
                )
                return self._worked(state, i, tr("Iteration 1 · {name}", name=self.names[i]), caption)
            case Phase.ROUND | Phase.CONVERGED | Phase.LIMIT:
                order = np.argsort(-state.ranks.round(12), kind="stable")[:4]
                caption = (
                    tr("The ranks no longer move: as much flows into each page as out. {best} is first, with {rank}.")
                    if state.phase is Phase.CONVERGED
                    else tr(
                        "All pages pass their rank on at once, and the ranks move by {change} in all. {best} leads, "
                        "with {rank}."
                    )
                ).with_values(best=quoted(self.names[order[0]]), rank=state.ranks[order[0]], change=state.change)
                if state.ranks.sum() < 1e-6:
                    caption = tr("All the rank has drained away through the dead ends, so no page can be called first.")
                rows = [Row([self.names[j], len(self._into(j)), state.ranks[j]], chosen=j == order[0]) for j in order]
                table = Table(tr("The leaders"), [tr("Page"), tr("Links in"), "PageRank"], rows)
                return self._worked(state, i, tr("Iteration {n}", n=state.round[0]), caption, table)
            case _:
                assert_never(state.phase)

    def _worked(self, state: State, i: int, heading: Words, caption: Words, table: Table | None = None) -> Telling:
        d, received = term(self.settings.damping), term(state.received[i])
        shares = (term(state.old[j], tie=Tie("nodes", self._place(j))) / self.leaving[j] for j in self._into(i))
        work = [Work(r"\Sigma", total(shares, 3), received.value)]
        if state.stranded:
            caption = join(caption, tr("The dead ends' {amount} is shared among all.", amount=state.stranded))
            received += term(state.stranded) / self.n
        tie = Tie("nodes", self._place(i), pick=state.phase is not Phase.NODE)
        work.append(Work("r", d * received + (1 - d) / self.n, state.ranks[i], tie=tie))
        return Telling(heading, caption, [RULE], work, table)

    def ending(self, state: State) -> Ending:
        if state.phase is Phase.LIMIT and self.settings.damping == 1:
            message = tr("The ranks have not settled. Without damping, rank can go round a loop for ever.")
            return Ending("limit", message, (Remedy(tr("Damp it"), {"damping": 0.85}),))
        return super().ending(state)

    def result(self, state: State) -> dict[str, Any]:
        return {"ranks": dict(zip(self.names, state.ranks.tolist(), strict=True))}


LESSON = PageRank
