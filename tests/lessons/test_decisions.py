"""What a run tells the editors is true: its automatic values, its lists, and whether the seed mattered."""

import numpy as np
import pytest

from mllab import catalogue
from mllab.data.dataset import Column, Dataset
from mllab.lessonkit.about import load_about
from mllab.lessonkit.parameters import Case, Choice, Flag, Line, Name, Number, Numbered, Order
from mllab.runs.recorder import Recording
from mllab.scene.tween import same
from mllab.text import say
from tests.helpers import experiment, noisy_classes, run, table

QUICK = {"epochs": 1, "iterations": 3, "generations": 2, "trees": 3, "examples": 20, "repeats": 2}
AWKWARD = 'a,"x, y",class\n"1,5 <b>",p&q,是\n"say ""hi""",a=b,"u, v"\nLow,猫；狗,是\nlow,p&q,"u, v"\n'


def quick(lesson, **values):
    about = load_about(catalogue.entry(lesson))
    short = {name: value for name, value in QUICK.items() if name in about.parameters}
    return experiment(lesson, **{**short, **values})


def outcome(recording):
    return repr((recording.ending.name, len(recording), recording.measures, recording.states and recording.result()))


def automatic():
    """A column left to auto follows the step, so it has no one value."""
    for entry in catalogue.ENTRIES:
        for p in load_about(entry).own_parameters:
            if isinstance(p, Number | Line) and p.auto and not isinstance(p, Numbered):
                yield pytest.param(entry.id, p, id=f"{entry.id}-{p.name}")


@pytest.mark.parametrize(("lesson", "parameter"), list(automatic()))
def test_the_value_that_auto_reports_gives_the_same_run_when_typed(lesson, parameter):
    start = quick(lesson, **{name: allowed[0] for name, allowed in parameter.when.items()})
    start = start.with_data(table(AWKWARD)) if isinstance(parameter, Case | Order) else start
    start = start.with_values({"k": 2}) if lesson == "knn" else start  # the table is short
    start = start.with_values({parameter.name: "" if isinstance(parameter, Line) else "auto"})
    left = Recording(start).finish()
    chosen = left.decisions().chosen[parameter.name]
    assert chosen and left.states
    typed = parameter.typed(parameter.high if chosen == np.inf else chosen)
    fixed = Recording(start.with_values({parameter.name: typed})).finish()
    assert outcome(fixed) == outcome(left).replace("'eps': None", "'eps': 1e+100")


def variations(lesson):
    """The defaults, and each option and switch in turn."""
    yield (start := quick(lesson))
    for p in start.about.own_parameters:
        for value in p.options if isinstance(p, Choice) else (True, False) * isinstance(p, Flag):
            if value != p.default and p.applies(start.values):
                yield start.with_values({p.name: value})


@pytest.mark.parametrize("lesson", [e.id for e in catalogue.ENTRIES])
def test_where_the_seed_is_hidden_two_seeds_give_the_same_run(lesson):
    small = noisy_classes(1, 24)
    for start in variations(lesson):
        start = start.with_data(small) if start.uses_data else start
        first = Recording(start.with_seed(1))
        while not (first.ending or ((now := first.decisions()) and now.random)):
            first.advance()
        if first.decisions().random is False:
            second = Recording(start.with_seed(2)).finish()
            assert outcome(first) == outcome(second), start.values
            for step in (0, len(first) // 2, -1):
                one, other = first.frame(step), second.frame(step)
                assert say(one.explanation.caption) == say(other.explanation.caption)
                assert all(
                    same(a, b)
                    for key in one.plots
                    for a, b in zip(one.plots[key].marks, other.plots[key].marks, strict=True)
                )


@pytest.mark.parametrize(
    ("lesson", "values", "random"),
    [
        ("cart", {"holdout": 0}, False),
        ("cart", {"holdout": 0.3}, True),
        ("dbscan", {}, False),
        ("dbscan", {"sample": 50}, True),
        ("dbscan", {"sample": 50_000}, False),
        ("kmedoids", {"start": "build"}, False),
        ("kmedoids", {"start": "random"}, True),
        ("validation", {"method": "kfold"}, True),
    ],
)
def test_whether_the_seed_matters_follows_the_settings(lesson, values, random):
    assert run(lesson, **values).decisions().random is random


def test_a_run_that_takes_over_remembered_training_is_still_random():
    assert run("word2vec", epochs=1).decisions().random
    assert run("word2vec", epochs=1, word="cat").decisions().random


@pytest.mark.parametrize("lesson", ["describe", "metrics"])
def test_every_name_on_offer_can_be_chosen_and_a_wrong_one_still_gets_the_list(lesson):
    start = experiment(lesson, table(AWKWARD), holdout=0)
    start = start.with_values({"classifier": "cart"}) if "classifier" in start.values else start
    (name,) = (p.name for p in start.about.own_parameters if isinstance(p, Name) and p.auto)
    wrong = Recording(start.with_values({name: "absent"})).finish().decisions()
    assert name not in wrong.chosen and len(wrong.offered[name]) > 1
    for option in wrong.offered[name]:
        assert Recording(start.with_values({name: option})).finish().decisions().chosen[name] == option


def test_any_values_can_be_put_in_any_order():
    for order in (['say "hi"', "1,5 <b>", "Low"], ["low", "Low", "LOW"], ["b", "c", "a"]):
        data = Dataset("test", (Column("a", np.arange(3.0), tuple(sorted(order))),), (0,))
        ordered = run("describe", data, column="a", scale="ordinal", order=Order.written(order))
        assert list(ordered.lesson.of.categories) == list(ordered.decisions().offered["order"]) == order


def test_a_case_may_hold_commas_and_quotes():
    data = table(AWKWARD)
    for cells in (["1,5 <b>", "猫；狗"], ['say "hi"', "a=b"], ["Low", "p&q"]):
        x = run("naive-bayes", data, case=Case.written(cells)).lesson.x
        assert [data.columns[i].levels[int(code)] for i, code in enumerate(x)] == cells


def test_rare_parameters_are_the_lessons_own():
    for entry in catalogue.ENTRIES:
        assert set(load_about(entry).rare) < {p.name for p in load_about(entry).own_parameters}, entry.id
