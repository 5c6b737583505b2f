import unicodedata
from collections.abc import Iterator
from typing import Any, assert_never

from mllab.arrays import Rng
from mllab.data.networks import read_network
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.structures import mentions
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.probability.bayes_net import diagram
from mllab.lessons.probability.bayes_net.about import Code, Settings
from mllab.lessons.probability.bayes_net.algorithm import Phase, State, Variable, enumerate_worlds, infer
from mllab.scene.formula import Work, product, term, total
from mllab.scene.ties import Tie
from mllab.text import InputError, Words, apart, join, listed, quoted, tr

VALUES = dict.fromkeys(("t", "true", "yes", "1", "是", "真"), True) | dict.fromkeys(
    ("f", "false", "no", "0", "否", "假"), False
)
JOINT = r"P(x_1,\ldots,x_n)=\Pi_i\,P(x_i\mid\mathrm{pa}_i)"
SUM = r"P(q,e)=\Sigma_h\,P(q,e,h)"
PHASES: Phases = {
    Phase.START: (tr("The network"), Code.START),
    Phase.OBSERVE: (tr("Observe"), Code.OBSERVE),
    Phase.TERM: (tr("One world"), Code.TERM),
    Phase.SUM: (tr("Add up"), Code.SUM),
    Phase.NORMALISE: (tr("Posterior"), Code.NORMALISE),
}


class BayesNet(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        try:
            self.nodes = read_network(self.settings.network)
        except InputError as error:
            raise Unsuitable(error.message, example(*Settings.parameters())) from None
        self.names = [node.name for node in self.nodes]
        self.network = [Variable(tuple(map(self.names.index, node.parents)), node.chances) for node in self.nodes]
        job.offer("query", self.names)
        self._forget = Remedy(tr("Clear the question"), {"evidence": "", "query": ""})
        self.evidence = self._observations()
        self.query = self._find(self.settings.query) if self.settings.query else self._usual_query()
        job.chose("query", self.names[self.query])
        if not enumerate_worlds(self.network, self.evidence, self.query).terms.any():
            message = tr(
                "The tables say that this cannot happen: {evidence}.", evidence=diagram.typed(self.evidence, self.nodes)
            )
            raise Unsuitable(message, self._forget)

    def _find(self, name: str) -> int:
        known = [each.casefold() for each in self.names]
        if (wanted := unicodedata.normalize("NFKC", name).strip().casefold()) not in known:
            message = tr("The network has no variable {name}. It has: {names}.", names=listed(self.names))
            raise Unsuitable(message.with_values(name=quoted(name.strip()[:40])), self._forget)
        return known.index(wanted)

    def _observations(self) -> dict[int, bool]:
        found: dict[int, bool] = {}
        for part in mentions(self.settings.evidence):
            name, equals, word = part.partition("=")
            i, value = self._find(name), VALUES.get(word.strip().lower()) if equals else True
            if value is None or found.setdefault(i, value) != value:
                raise Unsuitable(tr("Observe {name} once, as T or F.", name=quoted(self.names[i])), self._forget)
        return found

    def _usual_query(self) -> int:
        """A cause of the first observation, if one is still in doubt."""
        causes = [parent for i in self.evidence for parent in self.network[i].parents]
        return next((i for i in (*causes, *range(len(self.names))) if i not in self.evidence), 0)

    def run(self, rng: Rng) -> Iterator[State]:
        return infer(self.network, list(self.evidence.items()), self.query, self.settings.in_turn)

    def pace(self) -> Pace:
        return {Phase.TERM: Keep()}

    def notable(self, state: State) -> bool:
        return state.phase is Phase.TERM and state.term < diagram.TERMS

    def measure(self, state: State) -> Measures:
        return (
            {"posterior": state.now.beliefs[self.query], "evidence": sum(state.sums)}
            if state.phase is Phase.NORMALISE
            else {}
        )

    def sketch(self, step: Step[State]) -> Sketches:
        return {
            "network": diagram.network(step.state, self.nodes, self.network, self.query, self.evidence),
            "terms": diagram.terms(step.state, self.nodes, self.query),
        }

    def tell(self, step: Step[State]) -> Telling:
        state, now, name = step.state, step.state.now, quoted(self.names[self.query])
        title, n = self.phases[state.phase][0], len(self.names)
        match state.phase:
            case Phase.START:
                caption = tr(
                    "The tables' {entries} numbers give the chance of all {worlds} worlds, such as this one. With "
                    "nothing observed, {name} has chance {p}.",
                    entries=sum(len(variable.table) for variable in self.network),
                    worlds=2**n,
                    name=name,
                    p=now.beliefs[self.query],
                )
                return Telling(title, caption, [JOINT], [self._term(state)])
            case Phase.OBSERVE:
                caption = (
                    tr(
                        "We know that {evidence}. Of the {worlds} worlds, {left} agree with that, and the rest are "
                        "ruled out."
                    )
                    if state.evidence
                    else tr("Nothing is observed, so all {worlds} worlds count. Click a variable's name to observe it.")
                ).with_values(evidence=diagram.typed(state.evidence, self.nodes), worlds=2**n, left=len(now.worlds))
                return Telling(
                    title, caption, [SUM], [Work("2^h", 2 ** term(n - len(state.evidence)), len(now.worlds))]
                )
            case Phase.TERM:
                caption = tr(
                    "In this world, each variable's parents pick one row of its table. A true variable gives that "
                    "chance, and a false one gives 1 minus it. Their product is {p}.",
                    p=now.terms[state.term],
                )
                heading = tr("World {i} of {n}", i=state.term + 1, n=len(now.worlds))
                return Telling(heading, caption, [JOINT], [self._term(state)])
            case Phase.SUM:
                caption = tr(
                    "The worlds in which {name} is true add up to {true}, and the others to {false}. That sums out "
                    "all that is neither asked nor observed.",
                    name=name,
                    true=state.sums[0],
                    false=state.sums[1],
                )
                true, work = now.worlds[:, self.query], []
                for label, rows, found in zip(("P(q,e)", r"P(\neg q,e)"), (true, ~true), state.sums, strict=True):
                    parts = (term(now.terms[k], tie=Tie("joint", k)) for k in rows.nonzero()[0])
                    work.append(Work(label, total(parts, 4 if min(now.terms) > 1e-3 else 2), found))
                return Telling(title, caption, [SUM], work)
            case Phase.NORMALISE:
                yes, no = map(term, state.sums)
                line = Work(r"P(q\mid e)", yes / (yes + no), now.beliefs[self.query], tie=Tie(f"belief {self.query}"))
                return Telling(title, self._news(state), [r"P(q\mid e)=P(q,e)\,/\,P(e)"], [line])
            case _:
                assert_never(state.phase)

    def _term(self, state: State) -> Work:
        world, factors = state.now.worlds[state.term], []
        for i, (variable, chance) in enumerate(zip(self.network, state.now.chances[state.term], strict=True)):
            factors.append(term(chance if world[i] else 1 - chance, tie=Tie(f"table {i}", variable.row(world))))
        return Work("P", product(factors, 5), state.now.terms[state.term], tie=Tie("joint", state.term % diagram.TERMS))

    def _news(self, state: State) -> Words:
        q, name = self.query, quoted(self.names[self.query])
        old, new = state.before[q], state.now.beliefs[q]
        if not state.evidence:
            return tr("With nothing observed, {name} has its prior chance, {p}.", name=name, p=new)
        *earlier, latest = state.evidence
        in_turn = self.settings.in_turn
        seen = diagram.typed({latest: state.evidence[latest]} if in_turn else state.evidence, self.nodes)
        if abs(new - old) <= 1e-9 * old:
            return tr(
                "{seen} tells us nothing more about {name}: its chance stays at {p}.", seen=seen, name=name, p=new
            )
        caption = tr("{seen} moves the chance of {name} from {old} to {new}.", seen=seen, name=name)
        effects = [i for i in earlier if {q, latest} <= set(self.network[i].parents) and state.evidence[i]]
        away = None
        if in_turn and effects and q != latest and new < old and state.evidence[latest]:
            away = tr(
                "It is another cause of {effect}, and so explains it away.", effect=quoted(self.names[effects[0]])
            )
        was, now = apart(old, new)
        return join(caption.with_values(old=was, new=now), away)

    def result(self, state: State) -> dict[str, Any]:
        return {
            "query": self.names[self.query],
            "posterior": state.now.beliefs[self.query],
            "evidence": state.now.terms.sum(),
            "beliefs": dict(zip(self.names, state.now.beliefs.tolist(), strict=True)),
        }


LESSON = BayesNet
