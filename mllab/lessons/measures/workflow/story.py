"""What the workflow lesson says at each step."""

from typing import NamedTuple, assert_never

import numpy as np

from mllab.arrays import Bools, Floats, Ints
from mllab.lessonkit.job import Job
from mllab.lessonkit.lesson import Step
from mllab.lessonkit.telling import Phases, Telling
from mllab.lessons.measures.workflow.about import Code, Settings
from mllab.lessons.measures.workflow.algorithm import LINKS, Findings, Phase, Pipeline, State
from mllab.scene.formula import Work, percentage, sqrt, term, total
from mllab.scene.frame import HIGHEST, Row, Table
from mllab.scene.ties import Tie
from mllab.text import Words, few, join, listed, number, percent, quoted, tr

PHASES: Phases = {
    Phase.RECORDS: (tr("Record data"), Code.SELECT),
    Phase.SELECT: (tr("Choose columns"), Code.SELECT),
    Phase.SPLIT: (tr("Set test rows aside"), Code.SELECT),
    Phase.CLEAN: (tr("Cleaning"), Code.CLEAN),
    Phase.TRANSFORM: (tr("Transformation"), Code.TRANSFORM),
    Phase.CLASSIFY: (tr("Mining: classification"), Code.MINE),
    Phase.EVALUATE: (tr("Evaluation"), Code.EVALUATE),
    Phase.LEAK: (tr("A leak"), Code.EVALUATE),
    Phase.REGRESS: (tr("Regression"), Code.TASKS),
    Phase.CLUSTER: (tr("Clustering"), Code.TASKS),
    Phase.OUTLIERS: (tr("Outliers"), Code.TASKS),
    Phase.ASSOCIATE: (tr("Association"), Code.TASKS),
    Phase.BASKETS: (tr("Basket data"), Code.KINDS),
    Phase.SEQUENCE: (tr("Sequence data"), Code.KINDS),
    Phase.GRAPH: (tr("Graph data"), Code.KINDS),
}
Told = tuple[Words, str, list[Work]] | tuple[Words, str, list[Work], Table]  # a caption, a formula, its working


class Cases(NamedTuple):
    """The training and test rows together, with the columns that were selected."""

    rows: Ints
    X: Floats
    y: Ints
    train: Bools
    names: list[str]
    k: int


def reached(state: State, phase: Phase) -> bool:
    return list(Phase).index(state.phase) >= list(Phase).index(phase)


class Story:
    def __init__(self, job: Job, cases: Cases, settings: Settings) -> None:
        self.job, self.cases, self.settings, self.n = job, cases, settings, int(cases.train.sum())

    def items(self, found: Findings) -> list[str]:
        cuts = zip(self.cases.names, found.medians, strict=False)
        return [f"{name} {sign} {number(cut, self.job.digits + 1)}" for name, cut in cuts for sign in "≤>"] + list(
            self.job.data.classes
        )

    def worked_row(self, step: Step[State]) -> int:
        """The one clicked, or else the first test row."""
        clicked = np.flatnonzero(self.cases.rows == step.picked("data", -1, len(self.job.data)))
        return int(clicked[0] if len(clicked) else self.cases.train.argmin())

    def _tie(self, rows: int | Bools, pick: bool = False) -> Tie:
        return Tie("data", self.cases.rows[rows], pick)

    def tell(self, step: Step[State]) -> Telling:
        caption, formula, work, *table = self._told(step)
        return Telling(PHASES[step.state.phase][0], caption, [formula], work, table[0] if table else None)

    def _told(self, step: Step[State]) -> Told:
        c, found, data, n = self.cases, step.state.found, self.job.data, len(self.cases.y)
        match step.state.phase:
            case Phase.RECORDS:
                caption = tr(
                    "Most data is a table: {n} records, each with the same {d} attributes. Can {name} be told from the "
                    "others?",
                    n=n,
                    d=len(data.columns),
                    name=quoted(self.job.target_name),
                )
                return caption, r"N=n\times d", [Work("N", term(n) * len(data.columns), n * len(data.columns))]
            case Phase.SELECT:
                caption = tr(
                    "An id or a constant says nothing about a new record. The chosen columns that hold varied numbers "
                    "are kept: {names}.",
                    names=few([quoted(name) for name in c.names]),
                )
                return caption, r"N=n\times d", [Work("N", term(n) * len(c.names), c.X.size)]
            case Phase.SPLIT:
                caption = tr(
                    "{count} rows are set aside now, before anything is learnt. They stand for the future, so no stage "
                    "may learn from them.",
                    count=n - self.n,
                )
                share = percentage(term(n - self.n, tie=self._tie(~c.train)), n)
                return caption, r"q=n_{\text{test}}/n", [Work("q", share, 1 - c.train.mean())]
            case Phase.CLEAN:
                return self._clean(found.honest)
            case Phase.TRANSFORM:
                return self._transform(found.honest, self.worked_row(step))
            case Phase.CLASSIFY:
                return self._classify(found.honest, self.worked_row(step))
            case Phase.EVALUATE:
                caption = tr(
                    "Only the test rows show how it does on new records. It gets {share} of them right; rings mark "
                    "the rest.",
                    share=percent(found.honest.accuracy),
                )
                return caption, r"A=n_{\text{right}}/n_{\text{test}}", [self._accuracy(found.honest)]
            case Phase.LEAK:
                return self._leak(found)
            case Phase.REGRESS:
                x, (a, b) = found.honest.X[i := self.worked_row(step), 0], found.line
                caption = tr(
                    "Regression predicts a number in place of a class: here {y} from {x}, by the closest line.",
                    x=quoted(c.names[0]),
                    y=quoted(c.names[1]),
                )
                return caption, r"\hat y=a+b\,x", [Work(r"\hat y", a + b * term(x, tie=self._tie(i, True)), a + b * x)]
            case Phase.CLUSTER:
                Z, centres = found.honest.Z[c.train], found.centres
                squares = np.bincount(found.clusters, ((Z - centres[found.clusters]) ** 2).sum(axis=1))
                caption = tr(
                    "Clustering is given no classes. It finds {k} groups whose rows lie near their own centre.",
                    k=len(centres),
                )
                parts = total((term(s, tie=Tie("centres", j)) for j, s in enumerate(squares)), 3)
                return caption, r"\text{SSE}=\Sigma_i\,d(z_i,\mu_{c(i)})^2", [Work(r"\text{SSE}", parts, squares.sum())]
            case Phase.OUTLIERS:
                return self._outlier(found)
            case Phase.ASSOCIATE:
                return self._rule(found)
            case Phase.BASKETS:
                counts = found.baskets.sum(axis=0)
                caption = tr(
                    "A basket is a set of items, with no columns and no order, like a receipt. Here each row has "
                    "become one. Support is the share that hold {item}.",
                    item=quoted(self.items(found)[counts.argmax()]),
                )
                return (
                    caption,
                    r"s=n_{\text{item}}/n",
                    [Work("s", percentage(counts.max(), self.n), counts.max() / self.n)],
                )
            case Phase.SEQUENCE:
                same = np.diff(c.y[c.train]) == 0
                caption = tr(
                    "In a sequence, such as text or prices, the order carries meaning. Read in their order, these "
                    "rows keep their class on {share} of the steps.",
                    share=percent(same.mean()),
                )
                return (
                    caption,
                    r"p=n_{\text{same}}/(n-1)",
                    [Work("p", percentage(same.sum(), term(self.n) - 1), same.mean())],
                )
            case Phase.GRAPH:
                caption = tr(
                    "In a graph, such as the web, the links are the data. Here each row is linked to its {k} nearest, "
                    "and so has {degree} links on average.",
                    k=LINKS,
                    degree=(degree := np.bincount(found.links.ravel(), minlength=self.n).mean()),
                )
                return caption, r"\bar k=2\,|E|/n", [Work(r"\bar k", 2 * term(len(found.links)) / self.n, degree)]
            case _:
                assert_never(step.state.phase)

    def _clean(self, honest: Pipeline) -> Told:
        c, gaps, formula = self.cases, np.argwhere(np.isnan(self.cases.X)), r"x\leftarrow\bar x_{\text{train}}"
        if not len(gaps):
            return tr("No value is missing here, so there is nothing to fill."), formula, []
        i, j = gaps[0]
        known = c.train & ~np.isnan(c.X[:, j])
        caption = tr(
            "Gaps: {count}. A distance needs every value, so each gets the training rows' mean: for {name}, {mean}.",
            count=len(gaps),
            name=quoted(c.names[j]),
            mean=honest.X[i, j],
        )
        return caption, formula, [Work("x", term(c.X[known, j].sum()) / known.sum(), honest.X[i, j], tie=Tie("rings"))]

    def _transform(self, honest: Pipeline, i: int) -> Told:
        c, point = self.cases, self._tie(i, pick=True)
        spans = np.ptp(honest.X[c.train], axis=0)
        caption = tr(
            "{wide} spans {ratio} times as much as {narrow}, and would rule every distance.",
            wide=quoted(c.names[spans.argmax()]),
            narrow=quoted(c.names[spans.argmin()]),
            ratio=spans.max() / spans.min(),
        )
        caption = (
            caption if spans.max() > 2 * spans.min() else tr("A column in larger numbers would rule every distance.")
        )
        if self.settings.scaling == "none":
            return join(caption, tr("Scaling is off, so nothing prevents that.")), "z=x", []
        work = [
            Work(
                f"z_{j + 1}",
                (term(honest.X[i, j], tie=point) - honest.offset[j]) / honest.scale[j],
                honest.Z[i, j],
                tie=point,
            )
            for j in (0, 1)
        ]
        formula = r"z=(x-\mu)/\sigma" if self.settings.scaling == "zscore" else r"z=(x-\min)/(\max-\min)"
        return join(caption, tr("So each column is rescaled, by the training rows' numbers.")), formula, work

    def _classify(self, honest: Pipeline, i: int) -> Told:
        c, (votes,), classes = self.cases, honest.votes(honest.X[[i]]), self.job.data.classes
        order = np.argsort(-votes, kind="stable")[:4].tolist()
        caption = tr(
            "Classification predicts a class. The nearest {k} training rows vote, and for row {row} they say {name}.",
            k=c.k,
            row=int(c.rows[i]) + 1,
            name=quoted(classes[order[0]]),
        )
        table = Table(
            tr("The vote"),
            [tr("Class"), tr("Votes")],
            [Row([classes[b], int(votes[b])], b, b == order[0]) for b in order],
            HIGHEST,
        )
        work = Work("p", percentage(int(votes.max()), c.k), votes.max() / votes.sum(), tie=self._tie(i, pick=True))
        return caption, r"p=n_{\text{votes}}/k", [work], table

    def _accuracy(self, model: Pipeline) -> Work:
        c = self.cases
        right = (model.answers == c.y) & ~c.train
        return Work("A", percentage(term(right.sum(), tie=self._tie(right)), len(c.y) - self.n), model.accuracy)

    def _leak(self, found: Findings) -> Told:
        honest, leaky = found.honest, found.leaky
        j = int(np.abs(np.log(leaky.scale / honest.scale)).argmax())
        effect = tr("The score becomes {share}, and is no longer a fair test.", share=percent(leaky.accuracy))
        if leaky.accuracy == honest.accuracy:
            effect = tr("Here the score happens to stay, but it is no longer a fair test.")
        caption = join(
            tr("Had all the rows been scaled before the split, the test rows would have shaped the model."), effect
        )
        if self.settings.scaling == "none":
            caption = tr("Nothing is scaled here, so nothing can leak that way.")
        models = (tr("training"), honest), (tr("all"), leaky)
        rows = [Row([name, model.scale[j], percent(model.accuracy)]) for name, model in models]
        table = Table(
            tr("The scale of {name}", name=quoted(self.cases.names[j])), [tr("Rows"), tr("Divisor"), "A"], rows
        )
        return caption, r"A=n_{\text{right}}/n_{\text{test}}", [self._accuracy(leaky)], table

    def _outlier(self, found: Findings) -> Told:
        c, i = self.cases, int(found.strangeness.argmax())
        Z = found.honest.Z[c.train]
        gaps = Z[i] - Z[found.honest.index.nearest(Z[[i]], c.k + 1)[1][0, -1]]
        caption = tr(
            "Outlier detection looks for rows unlike the rest. Row {row} must go {far} to find {k} neighbours, and a "
            "typical row {usual}.",
            row=int(c.rows[c.train][i]) + 1,
            far=found.strangeness[i],
            k=c.k,
            usual=np.median(found.strangeness),
        )
        work = Work("d", sqrt(total((term(gap) ** 2 for gap in gaps), 3)), found.strangeness[i], tie=Tie("rings"))
        return caption, r"d=\sqrt{\Sigma_j\,(z_j-z'_j)^2}", [work]

    def _rule(self, found: Findings) -> Told:
        rule, items, formula = found.rule, self.items(found), r"c=n_{\text{both}}/n_{\text{if}}"
        opening = tr("Association looks for values that come together.")
        if rule is None:
            return join(opening, tr("Here no class is common enough for a rule.")), formula, []
        caption = tr(
            "Of the rows with {left}, {share} are {right}.",
            left=listed(items[i] for i in rule.left),
            right=quoted(items[rule.right[0]]),
            share=percent(rule.confidence),
        )
        return (
            join(opening, caption),
            formula,
            [Work("c", percentage(rule.counts[0], term(rule.counts[1], tie=Tie("rule"))), rule.confidence)],
        )
