from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from mllab.arrays import Floats, Rng
from mllab.lessonkit.classifier import Classifier
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Measures, Step
from mllab.lessonkit.rows import Rows
from mllab.lessonkit.supervised import accuracy_lines, labelled, verdict
from mllab.lessons.classification.cart.algorithm import Cart
from mllab.lessons.classification.rules.algorithm import Rule, State, firing, rules_from
from mllab.lessons.classification.trees.growing import sample_of
from mllab.lessons.classification.trees.picture import Picture
from mllab.lessons.classification.trees.regions import pieces
from mllab.lessons.classification.trees.wording import Wording
from mllab.maths.impurity import gini
from mllab.maths.trees.growth import grown
from mllab.maths.trees.nodes import outputs
from mllab.scene.frame import PLANE, Explanation, Plot, Pointer, Probe, Row, Table
from mllab.scene.geometry import Bounds
from mllab.scene.legends import class_keys
from mllab.scene.marks import Mark, Matrix, Regions, Role
from mllab.text import Words, apart, join, percent, tex, tr

NARRATED, LINES = 10, 8  # steps of each kind, and rules in view
ONE_RULE = ("extract", "shorten", "drop")
RISK = r"r=U(CF;e,n)"


class RulesLesson(Classifier[State]):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        sample, self.words = sample_of(job), Wording(job)
        self.tree = grown(sample, Cart(sample, gini, self.values["max_depth"], self.values["min_leaf"]).decide)

    def run(self, rng: Rng) -> Iterator[State | None]:
        told: Counter[str] = Counter()
        for state in rules_from(self.tree, self.job.X, self.job.y, self.values["confidence"], self.values["simplify"]):
            told[state.phase] += 1
            yield state if told[state.phase] <= NARRATED else None

    def shares(self, state: State, X: Floats) -> Floats:
        if state.phase in ("start", "extract"):
            return outputs(self.tree, X)
        labels = np.array([*(rule.label for rule in state.rules), state.default])
        return np.eye(len(self.job.data.classes))[labels[firing(state.rules, X)]]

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
        if state.phase in ("start", "extract"):
            plane = picture.plane()
        elif job.tabular:
            plane = Rows(job, step.view.port(PLANE), covered).plot()
        else:
            marks = [*self.regions(state, soft=False), *self._boxes(rules or list(state.rules), picture.box)]
            plane = job.plane([*marks, labelled(job, None if covered is None else ~covered)], class_keys(job.data))
        return {PLANE: plane, "tree": picture.diagram.plot(), "rules": self._listing(state)}

    def _boxes(self, rules: list[Rule], box: Bounds) -> list[Mark]:
        polygons = []
        for rule in rules if self.job.planar else ():
            polygon = box.corners().tolist()
            for test, branch in rule.conditions:
                polygon = pieces(polygon, test)[branch]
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
        if state.phase in ("order", "drop", "done"):
            cells.append(["", tr("otherwise"), names[state.default], "", ""])
            labels.append(state.default)
        colours = np.full((len(cells), 5), Role.PAPER)
        colours[1:, 2] = labels
        top = 0
        if state.phase in ONE_RULE:
            colours[state.at + 1, :2] = Role.WARNING if state.phase == "drop" else Role.ACCENT
            top = max(0, state.at + 2 - LINES)
        table = Matrix(key="rules", cells=cells, edges=(0, 0.04, 0.7, 0.8, 0.92, 1), colour=colours, header=True)
        lines = LINES if state.phase in ONE_RULE else int(np.clip(len(cells), LINES, 12))
        return Plot([table], Bounds(-0.01, 1.01, -top - lines - 0.2, -top))

    def probe(self, step: Step[State], pointer: Pointer) -> Probe | None:
        state, picture = step.state, self._picture(step)
        if pointer.panel == "tree" or state.phase in ("start", "extract"):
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
        i, answer = (
            int(firing(state.rules, x)[0]),
            tr("Predicted: {name}", name=self.job.data.classes[self.predict(state, x)[0]]),
        )
        why: list[Words] = (
            [tr("Rule {n}", n=i + 1), *self._conditions(state.rules[i])] if i < len(state.rules) else [tr("otherwise")]
        )
        return Probe([*why, answer])

    def explain(self, step: Step[State]) -> Explanation:
        state, lines = step.state, accuracy_lines(step.measures["train_accuracy"], len(self.job.X))
        if state.phase in ONE_RULE:
            return self._tell_rule(state, state.rules[state.at])
        if state.phase == "start":
            caption = tr(
                "The tree has {count} leaves. Each row reaches exactly one, so each leaf makes a rule.",
                count=self.tree.leaves,
            )
            return Explanation(tr("Begin with a tree"), caption, 1, *lines)
        if state.phase == "order":
            caption = tr(
                "Rules may now overlap, so the {count} are sorted by their estimated error r. A row that fits none "
                "gets {name}.",
                count=len(state.rules),
                name=self.job.data.classes[state.default],
            )
            return Explanation(tr("Order the rules"), caption, 4, *lines)
        size = tr("From {leaves} leaves, {count} rules remain.", leaves=self.tree.leaves, count=len(state.rules))
        return Explanation(tr("The finished rules"), join(size, verdict(step.measures)), 6, *lines)

    def _tell_rule(self, state: State, rule: Rule) -> Explanation:
        heading = tr("Rule {n}", n=state.at + 1)
        filled = [f"r=U({tex(self.values['confidence'])};{rule.wrong},{rule.covered})={tex(rule.risk)}"]
        if state.phase == "extract":
            caption = tr(
                "The tests on the way to this leaf become the conditions. They cover {count} rows, with {wrong} wrong; "
                "on new rows, a pessimist expects {risk} wrong.",
                count=rule.covered,
                wrong=rule.wrong,
                risk=percent(rule.risk),
            )
            return Explanation(heading, caption, 2, [RISK], filled)
        if state.phase == "drop":
            caption = tr(
                "Without this rule, the others and the default make no more errors on its {count} rows, so it goes.",
                count=rule.covered,
            )
            return Explanation(heading, caption, 5, [RISK], filled)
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
            Row([name, f"{t.covered}/{t.wrong}", percent(t.risk)], chosen=t is best)
            for name, t in zip(names, state.trials, strict=True)
        ]
        return Explanation(
            heading, caption, 3, [RISK], filled, Table(tr("Options"), [tr("Without"), tr("Rows/wrong"), "r"], rows)
        )


LESSON = RulesLesson
