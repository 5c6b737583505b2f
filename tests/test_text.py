import re
from pathlib import Path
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


def glossary(columns):
    text = (Path(__file__).parents[1] / "docs" / "glossary.md").read_text(encoding="utf-8")
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("|")]
    return [row for row in rows if len(row) == columns and not "".join(row).isascii()]


def has_word(template, words):
    return re.search(rf"\b({words.replace(', ', '|')})", re.sub(r"\{\w+\}", "", template), re.IGNORECASE)


def test_the_chinese_keeps_to_the_glossary():
    slips, terms, senses = [], glossary(3), glossary(2)
    assert len(terms) > 20 and senses
    for template, chinese in translations("zh").items():
        for english, term, never in terms:
            missing = has_word(template, english) and not any(word in chinese for word in term.split(", "))
            slips += [(term, template, chinese)] if missing or (never and never in chinese) else []
        for term, english in senses:
            slips += (
                [(term, template, chinese)]
                if re.search(f"{term}(?![据值字])", chinese) and not has_word(template, english)
                else []
            )
    assert not slips, "\n".join(map(" | ".join, slips))
