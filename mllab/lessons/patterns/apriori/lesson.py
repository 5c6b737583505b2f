from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Rng
from mllab.data.lists import numbered, typed_rows
from mllab.lessonkit.diagrammed import Diagrammed, Sketches
from mllab.lessonkit.endings import Remedy, Unsuitable, example
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.patterns.apriori import diagram
from mllab.lessons.patterns.apriori.about import Code, Settings
from mllab.lessons.patterns.apriori.algorithm import MOST_RULES, Itemset, Phase, Rule, State, TooMany, apriori, subsets
from mllab.maths.thresholds import whole_part
from mllab.scene.formula import Work, term
from mllab.scene.frame import Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, join, percent, tex, tr

MOST_ITEMS, MOST_CELLS = 5000, 50_000_000
SUPPORT = r"s(X)=\sigma(X)\,/\,N"
RULE = [r"c(X\to Y)=\sigma(X\cup Y)\,/\,\sigma(X)", r"\text{lift}=c\,/\,s(Y)"]
PHASES: Phases = {
    Phase.START: (tr("Baskets"), Code.START),
    Phase.JOIN: (tr("Join"), Code.JOIN),
    Phase.PRUNE: (tr("Prune"), Code.PRUNE),
    Phase.COUNT: (tr("Count support"), Code.COUNT),
    Phase.LEVEL: (tr("Frequent"), Code.KEEP),
    Phase.RULE: (tr("Rules"), Code.RULE),
    Phase.DONE: (tr("The result"), Code.DONE),
}


class Apriori(Diagrammed[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.names, rows, notes = numbered(typed_rows(self.settings.baskets))
        self.n, restore = len(rows), example(Settings.baskets)
        if not rows:
            raise Unsuitable(tr("There are no baskets. Type one on each line, with commas between its items."), restore)
        if len(self.names) > (most := min(MOST_ITEMS, MOST_CELLS // self.n)):
            message = tr("There are {d} different items. With {n} baskets, the limit is {most}.", n=self.n, most=most)
            raise Unsuitable(message.with_values(d=len(self.names)), restore)
        job.notes += notes
        self.held = np.zeros((self.n, len(self.names)), bool, order="F")  # an item's baskets lie together
        self.held[np.repeat(np.arange(self.n), [len(row) for row in rows]), np.concatenate(rows)] = True
        self.common = np.argsort(-self.held.sum(axis=0), kind="stable").tolist()
        self.least = max(1, -int(whole_part(-self.settings.support * self.n)))

    def run(self, rng: Rng) -> Iterator[State]:
        s = self.settings
        try:
            yield from apriori(self.held, self.least, s.confidence, s.largest)
        except TooMany as many:
            message = tr(
                "Itemsets of size {k} would make more than {most} candidates or rules. Raise the support, or stop "
                "sooner.",
                k=many.size,
                most=MOST_RULES,
            )
            raise Unsuitable(
                message, Remedy(tr("Stop at size {k}", k=many.size - 1), {"largest": many.size - 1})
            ) from None

    def pace(self) -> Pace:
        return {Phase.COUNT: Keep(), Phase.RULE: Keep(6, counted=True)}

    def notable(self, state: State) -> bool:
        return state.phase is Phase.COUNT and len(state.levels[-1].counts) <= (6 if len(state.levels) < 4 else 1)

    def measure(self, state: State) -> Measures:
        counted = sum(len(level.counts) for level in state.levels)
        found: Measures = {"counted": counted, "itemsets": len(state.frequent)}
        return found | ({"rules": len(state.strong)} if state.phase in (Phase.RULE, Phase.DONE) else {})

    def _focus(self, state: State) -> Itemset:
        """The itemset that the step is about."""
        if state.phase not in (Phase.JOIN, Phase.PRUNE, Phase.COUNT):
            return ()
        level = state.levels[-1]
        if state.phase is Phase.COUNT:
            return level.kept[len(level.counts) - 1]
        kept = set(level.kept) if state.phase is Phase.PRUNE else set()
        return next((items for items in level.joined if items not in kept), level.joined[0])

    def _rules(self, step: Step[State]) -> tuple[Sequence[Rule], int]:
        """Those on screen, and which of them is worked."""
        state = step.state
        if state.phase is Phase.RULE:
            shown = state.tried[(len(state.tried) - 1) // diagram.ROWS * diagram.ROWS :]
            return shown, step.picked("rules", len(shown) - 1, len(shown))
        shown = nlargest(diagram.ROWS, state.strong, key=lambda rule: (round(rule.lift, 9), rule.confidence))
        return shown, step.picked("rules", 0, len(shown))

    def sketch(self, step: Step[State]) -> Sketches:
        state, focus, given = step.state, self._focus(step.state), tuple[int, ...]()
        shown, i = self._rules(step)
        if shown:
            title = tr("Rules tried") if state.phase is Phase.RULE else tr("The rules that are kept, by lift")
            main = diagram.rules(shown, self.names, self.n, title, i)
            focus, given = shown[i].left + shown[i].right, shown[i].left
        else:
            main = diagram.lattice(state, self.names, self.least, focus)
        return {"lattice": main, "baskets": diagram.baskets(self.held, self.names, self.common, focus, given)}

    def _set(self, items: Itemset) -> str:
        return "{" + diagram.spelt(items, self.names) + "}"

    def tell(self, step: Step[State]) -> Telling:
        state, focus, level = step.state, self._focus(step.state), step.state.levels[-1]
        k, title = len(state.levels), self.phases[state.phase][0]
        heading = tr("Size {k} · {phase}", k=k, phase=title)
        match state.phase:
            case Phase.START:
                caption = tr(
                    "A support of {share} needs {least} of the {n} baskets. The {d} items are the first candidates.",
                    share=percent(self.settings.support),
                    least=self.least,
                    n=self.n,
                    d=len(self.names),
                )
                needed = Work(r"s\,N", term(self.settings.support) * self.n, self.settings.support * self.n)
                return Telling(title, caption, [SUPPORT], [needed])
            case Phase.JOIN:
                caption = tr(
                    "Two frequent sets that differ only in their last item make a candidate: {a} and {b} give {both}. "
                    "Candidates in all: {count}.",
                    a=self._set(focus[:-1]),
                    b=self._set(focus[:-2] + focus[-1:]),
                    both=self._set(focus),
                    count=len(level.joined),
                )
                m = term(sum(len(items) == 1 for items, _ in state.frequent))
                pairs = [Work("|C_2|", m * (m - 1) / 2, len(level.joined))] if k == 2 else []
                return Telling(heading, caption, [r"C_k=L_{k-1}\bowtie L_{k-1}"], pairs)
            case Phase.PRUNE:
                return self._prune(state, focus, heading)
            case Phase.COUNT:
                count = level.counts[-1]
                caption = (
                    tr("{items} is in {count} of the {n} baskets. It needs {least}, so it is frequent.")
                    if count >= self.least
                    else tr(
                        "{items} is in only {count} of the {n} baskets, short of {least}. No larger set with it can "
                        "do better."
                    )
                ).with_values(items=self._set(focus), count=count, n=self.n, least=self.least)
                work = Work("s", term(count, tie=Tie("focus")) / self.n, self.held[:, list(focus)].all(axis=1).mean())
                return Telling(heading, caption, [SUPPORT], [work])
            case Phase.LEVEL:
                rare = sum(count < self.least for count in level.counts)
                frequent = sum(len(items) == k for items, _ in state.frequent)
                caption = tr(
                    "Counted: {counted}. Frequent: {frequent}. Only these can be part of a larger frequent set.",
                    counted=len(level.kept),
                    frequent=frequent,
                )
                work = Work(f"|L_{{{k}}}|", term(len(level.kept)) - rare, frequent)
                return Telling(heading, caption, [r"L_k=\{X\in C_k:\ s(X)\geq s_{\min}\}"], [work])
            case Phase.RULE | Phase.DONE:
                return self._rule(step, title)
            case _:
                assert_never(state.phase)

    def _prune(self, state: State, focus: Itemset, heading: Words) -> Telling:
        level, counts = state.levels[-1], dict(state.frequent)
        rare = next((part for part in subsets(focus) if part not in counts), ())
        pruned = sum(any(part not in counts for part in subsets(items)) for items in level.joined)
        caption = (
            tr(
                "{items} contains {rare}, which is not frequent, so it goes without being counted. Pruned: {pruned} "
                "of {n}."
            )
            if rare
            else tr("Every subset of every candidate is frequent, so none of the {n} can be pruned.")
        ).with_values(items=self._set(focus), rare=self._set(rare), pruned=pruned, n=len(level.joined))
        rows = [
            Row([self._set(p), tr("frequent") if p in counts else tr("rare")], chosen=p == rare) for p in subsets(focus)
        ]
        work = Work(f"|C_{{{len(focus)}}}|", term(len(level.joined)) - pruned, len(level.kept))
        table = Table(tr("Its subsets"), [tr("Subset"), tr("Support")], rows)
        return Telling(heading, caption, [r"X\subset Y\ \Rightarrow\ s(Y)\leq s(X)"], [work], table)

    def _rule(self, step: Step[State], heading: Words) -> Telling:
        state, (shown, i), least = step.state, self._rules(step), self.settings.confidence
        kept = tr("Rules kept: {strong} of {tried}.", strong=len(state.strong), tried=len(state.tried))
        if not shown:
            return Telling(heading, join(kept, tr("Lower the support or the confidence to find some.")), RULE)
        rule, (both, left, right) = shown[i], shown[i].counts
        holds = tr("Of the baskets with {left}, {share} have {right}.")
        verdict = (
            tr("That is short of {least}, so the rule is dropped.")
            if not rule.strong
            else tr("But so do {base} of all baskets: the rule is confident, yet it gives no lift.")
            if rule.lift < 1 + 1e-9
            else tr("Of all baskets only {base} do, so the lift is above 1.")
        )
        caption = join(
            kept if state.phase is Phase.DONE else None,
            holds.with_values(left=self._set(rule.left), right=self._set(rule.right), share=percent(rule.confidence)),
            verdict.with_values(least=percent(least), base=percent(right / self.n)),
        )
        tail = (r"\geq " if rule.strong else "<") + tex(least)
        work = [
            Work("c", term(both) / left, rule.confidence, tail, Tie("rules", i, pick=True)),
            Work(r"\text{lift}", term(rule.confidence) / (term(right) / self.n), rule.lift),
        ]
        return Telling(heading, caption, RULE, work)

    def result(self, state: State) -> dict[str, Any]:
        def named(items: Itemset) -> list[str]:
            return [self.names[item] for item in items]

        def described(rule: Rule) -> dict[str, Any]:
            measures = {"support": rule.counts[0] / self.n, "confidence": rule.confidence, "lift": rule.lift}
            return {"if": named(rule.left), "then": named(rule.right), "count": rule.counts[0], **measures}

        itemsets = [{"items": named(items), "count": count} for items, count in state.frequent]
        return {"baskets": self.n, "itemsets": itemsets, "rules": list(map(described, state.strong))}


LESSON = Apriori
