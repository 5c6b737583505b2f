from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, assert_never

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Bulk, Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.pacing import Keep, Pace
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import ACCURACY, labelled, verdict
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.rules.about import Code, Settings
from mllab.lessons.classification.rules.algorithm import Phase, Rule, State, firing, rules_from
from mllab.lessons.classification.trees.arithmetic import estimate
from mllab.lessons.classification.trees.growing import sample_of, tracked
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.regions import pieces
from mllab.lessons.classification.trees.wording import Wording
from mllab.maths.impurity import gini
from mllab.maths.trees.nodes import outputs
from mllab.maths.trees.pruning import pessimistic_errors
from mllab.maths.trees.replication import repeated
from mllab.progress import part
from mllab.scene.formula import Work, term
from mllab.scene.frame import LOWEST, PLANE, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Matrix, Regions, Role
from mllab.scene.ties import Tie
from mllab.text import Words, apart, join, percent, tex, tr, trn

PHASES: Phases = {
    Phase.START: (tr("Start"), Code.GROW),
    Phase.EXTRACT: (tr("Read off a rule"), Code.EXTRACT),
    Phase.SHORTEN: (tr("Shorten a rule"), Code.SHORTEN),
    Phase.ORDER: (tr("Order the rules"), Code.ORDER),
    Phase.DROP: (tr("Drop a rule"), Code.DROP),
    Phase.DONE: (tr("The finished rules"), Code.ANSWER),
}
LINES = 8  # rules in view
ONE_RULE, AS_TREE = (Phase.EXTRACT, Phase.SHORTEN, Phase.DROP), (Phase.START, Phase.EXTRACT)


class RulesLesson(Classifier[State]):
    settings: Settings
    phases = PHASES

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        sample, self.words = sample_of(job), Wording(job)
        cart = Cart(sample, gini, self.settings.max_depth, self.settings.min_leaf, m_of_n=self.settings.m_of_n)
        self.tree = deque(part(0, 0.9, tracked(cart.steps())), maxlen=1)[0].tree

    def run(self, rng: Rng) -> Iterator[State]:
        return rules_from(self.tree, self.job.X, self.job.y, self.settings.confidence, self.settings.simplify)

    def pace(self) -> Pace:
        return dict.fromkeys(ONE_RULE, Keep(first=10, counted=True))

    def shares(self, state: State, X: Floats) -> Floats:
        if state.phase in AS_TREE:
            return outputs(self.tree, X)
        labels = np.array([*(rule.label for rule in state.rules), state.default])
        return np.eye(len(self.job.data.classes))[labels[firing(state.rules, X)]]

    def bulk(self, state: State) -> Bulk:
        sizes = np.array([*(1 + sum(test.numbers for test, _ in rule.conditions) for rule in state.rules), 1])
        return Bulk(sizes.sum(), sizes.cumsum()[firing(state.rules, self.job.X)].mean())

    def measure(self, state: State) -> Measures:
        sizes = {"rules": len(state.rules), "conditions": sum(len(rule.conditions) for rule in state.rules)}
        return {**sizes, **self.accuracies(state)}

    def result(self, state: State) -> dict[str, Any]:
        rules = [{"if": self._conditions(rule), "then": self.job.data.classes[rule.label]} for rule in state.rules]
        return {**super().result(state), "rules": rules, "default": self.job.data.classes[state.default]}

    def _conditions(self, rule: Rule) -> list[str]:
        return [self.words.condition(*condition) for condition in rule.conditions]

    def _picture(self, step: Step[State]) -> Picture:
        state = step.state
        return Picture(self.job, self.tree, step.view, state.rules[state.at].leaf if state.phase in ONE_RULE else None)

    def draw(self, step: Step[State]) -> dict[str, Plot]:
        state, job, picture = step.state, self.job, self._picture(step)
        rules = [state.rules[state.at]] if state.phase in ONE_RULE else []
        rules += [min(state.trials, key=lambda rule: rule.risk)] if state.trials else []
        covered = firing((rules[-1],), job.X) == 0 if rules else None
        if state.phase in AS_TREE:
            plane = picture.plane()
        elif job.tabular:
            plane = Rows(job, step.view.port(PLANE), covered).plot()
        else:
            marks = [*self.regions(state, soft=False), *self._boxes(rules or list(state.rules), picture.box)]
            plane = job.plane([*marks, labelled(job, None if covered is None else ~covered)], class_keys(job.data))
        copies = repeated(self.tree) if state.phase is Phase.START else []
        return {PLANE: plane, "tree": picture.diagram.plot(flagged=copies), "rules": self._listing(state)}

    def _boxes(self, rules: list[Rule], box: Bounds) -> list[Mark]:
        polygons = []
        for rule in rules if self.job.sliceable and not self.settings.m_of_n else ():
            polygon = box.corners().tolist()
            for test, branch in rule.conditions:
                polygon = pieces(polygon, test, self.job.projection)[branch]
            polygons.append(np.reshape(polygon, (-1, 2)))
        colours = np.array([rule.label for rule in rules[: len(polygons)]], int)
        return [Regions(key="boxes", polygons=polygons, colour=colours, fill=0.4, outline=2.5)]

    def _listing(self, state: State) -> Plot:
        names = self.job.data.classes
        cells: list[list[Words]] = [["#", tr("If"), tr("Then"), tr("Rows/wrong"), "r"]]
        for i, r in enumerate(state.rules, 1):
            cells.append(
                [str(i), " ∧ ".join(self._conditions(r)), names[r.label], f"{r.covered}/{r.wrong}", percent(r.risk)]
            )
        labels = [rule.label for rule in state.rules]
        if state.phase in (Phase.ORDER, Phase.DROP, Phase.DONE):
            cells.append(["", tr("otherwise"), names[state.default], "", ""])
            labels.append(state.default)
        colours = np.full((len(cells), 5), Role.PAPER)
        colours[1:, 2] = labels
        top = 0
        if state.phase in ONE_RULE:
            colours[state.at + 1, :2] = Role.WARNING if state.phase is Phase.DROP else Role.ACCENT
            top = max(0, state.at + 2 - LINES)
        table = Matrix(key="rules", cells=cells, edges=(0, 0.04, 0.7, 0.8, 0.92, 1), colour=colours, header=True)
        lines = LINES if state.phase in ONE_RULE else int(np.clip(len(cells), LINES, 12))
        return Plot([table], Bounds(-0.01, 1.01, -top - lines - 0.2, -top))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state, picture = step.state, self._picture(step)
        if pointer.panel == "tree" or state.phase in AS_TREE:
            return picture.probe(pointer)
        if pointer.panel == "rules":
            line = int(np.floor(-pointer.y)) - 1
            if not 0 <= line < len(state.rules):
                return None
            rule = state.rules[line]
            return Probe(
                self._conditions(rule),
                {PLANE: self._boxes([rule], picture.box), "tree": picture.diagram.lit([rule.leaf])},
            )
        if (x := self.point_at(pointer)) is None:
            return None
        i, name = int(firing(state.rules, x)[0]), self.job.quoted_class(self.predict(state, x)[0])
        fired: list[Words] = (
            [tr("Rule {n}", n=i + 1), *self._conditions(state.rules[i])] if i < len(state.rules) else []
        )
        return Probe([*(fired or [tr("otherwise")]), tr("Predicted: {name}", name=name)])

    def tell(self, step: Step[State]) -> Telling:
        state, leaves = step.state, self.tree.leaves
        caption: Words
        match state.phase:
            case Phase.START:
                heading = tr("Begin with a tree")
                caption = tr(
                    "The tree has {count} leaves. Each row reaches exactly one, so each leaf makes a rule.",
                    count=leaves,
                )
                caption = join(caption, self.words.replication(self.tree, repeated(self.tree)))
            case Phase.EXTRACT:
                return self._extract(state, state.rules[state.at])
            case Phase.SHORTEN:
                return self._shorten(state, state.rules[state.at])
            case Phase.ORDER:
                heading = tr("Order the rules")
                caption = tr(
                    "Rules may now overlap, so the {count} are sorted by their estimated error r. A row that fits none "
                    "gets {name}.",
                    count=len(state.rules),
                    name=self.job.quoted_class(state.default),
                )
            case Phase.DROP:
                return self._drop(state)
            case Phase.DONE:
                size = trn(
                    "From {leaves} leaves, {n} rule remains.",
                    "From {leaves} leaves, {n} rules remain.",
                    len(state.rules),
                    leaves=leaves,
                )
                heading, caption = tr("The finished rules"), join(size, verdict(step.measures))
            case _:
                assert_never(state.phase)
        return Telling(heading, caption, [ACCURACY], [self.accuracy_work(step)])

    def _risk(self, state: State, rule: Rule, caption: Words, table: Table | None = None) -> Telling:
        n, confidence, covered = rule.covered, self.settings.confidence, self.tie(firing((rule,), self.job.X) == 0)
        expected = pessimistic_errors(n, rule.wrong, confidence)
        symbols, work = estimate(n, rule.wrong, confidence, expected, covered)
        tail = rf"\le {tex(state.rules[state.at].risk)}" if table else ""
        risk = Work(
            r"r=\hat e/n", expected / term(max(n, 1), tie=covered), rule.risk, tail, Tie("rules", (state.at + 1, 4))
        )
        return Telling(tr("Rule {n}", n=state.at + 1), caption, symbols, [*work, risk], table)

    def _extract(self, state: State, rule: Rule) -> Telling:
        caption = tr(
            "The tests on the way to this leaf become the conditions. They cover {count} rows, with {wrong} wrong; "
            "on new rows, a pessimist expects {risk} wrong.",
            count=rule.covered,
            wrong=rule.wrong,
            risk=percent(rule.risk),
        )
        return self._risk(state, rule, caption)

    def _shorten(self, state: State, rule: Rule) -> Telling:
        best, names = min(state.trials, key=lambda trial: trial.risk), self._conditions(rule)
        old, new = apart(100 * rule.risk, 100 * best.risk)
        caption = tr(
            "Without {condition} it covers {count} rows, and its estimated error goes from {old}% to {new}%, so that "
            "condition goes.",
            condition=names[state.trials.index(best)],
            count=best.covered,
            old=old,
            new=new,
        )
        rows = [
            Row([name, t.covered, t.wrong, percent(t.risk)], chosen=t is best)
            for name, t in zip(names, state.trials, strict=True)
        ]
        return self._risk(
            state, best, caption, Table(tr("Options"), [tr("Without"), "n", tr("Errors"), "r"], rows, LOWEST)
        )

    def _drop(self, state: State) -> Telling:
        job, fewer = self.job, replace(state, rules=state.rules[: state.at] + state.rules[state.at + 1 :])
        without, with_it = (self.predict(rules, job.X) != job.y for rules in (fewer, state))
        extra = term(without.sum(), tie=self.tie(without)) - term(with_it.sum(), tie=self.tie(with_it))
        caption = tr(
            "With this rule the list gets {old} rows wrong, and without it {new}, so it goes.",
            old=int(with_it.sum()),
            new=int(without.sum()),
        )
        work = Work(r"\Delta e", extra, state.extra, r"\le 0")
        return Telling(tr("Rule {n}", n=state.at + 1), caption, [r"\Delta e=e^\prime-e"], [work])


LESSON = RulesLesson
