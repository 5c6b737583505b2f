from string import Formatter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mllab.text import apart, join, number, percent, say, tr, trn
from mllab.text.messages import translations
from tests.translations import messages


def placeholders(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_message_has_a_translation_with_the_same_placeholders():
    chinese = translations("zh")
    assert chinese.keys() == messages().keys(), "run python -m tests.translations"
    for template, (plural, _) in messages().items():
        assert placeholders(chinese[template]) == placeholders(template) | placeholders(plural or ""), template


def test_plurals_and_sentences_follow_the_language():
    one, two = (trn("{n} merge goes by.", "{n} merges go by.", n) for n in (1, 2))
    assert say(join(one, None, two)) == "1 merge goes by. 2 merges go by."
    assert say(join(one, two), "zh") == "其间经过了 1 次合并。其间经过了 2 次合并。"


def test_the_users_text_is_neither_translated_nor_formatted():
    assert say(tr("Class {name}", name="Play {0}"), "zh") == "类别 Play {0}"


@given(st.floats(-1e300, 1e300))
def test_a_number_reads_back_to_three_digits(value):
    assert float(number(value).replace("−", "-")) == pytest.approx(value, rel=6e-3, abs=1e-320)


def test_numbers_that_differ_look_different():
    assert apart(360.04, 360.01) == ("360.04", "360.01")
    assert (percent(0.99999), percent(1)) == ("99.9%", "100%")
