"""Reads an answer as it is typed on the command line. It checks the form alone, having no key."""

import re
import unicodedata

from mllab.documents.assignments.paper import LONGEST_ANSWER, Answer, Posed
from mllab.documents.assignments.stored import worded
from mllab.runs.marking import readings
from mllab.text import LANGUAGES, InputError, listed, say, tr

NO_NUMBER = tr("Type a number, such as −0.25, 1/4 or 25%.")


def read_answer(problem: Posed, typed: str) -> Answer:
    """Nothing takes an answer back."""
    if not (typed := typed.strip()):
        return None
    return _option(problem, typed) if problem.options else _numbers(problem, typed)


def _numbers(problem: Posed, typed: str) -> Answer:
    parts = tuple(part.strip() for part in re.split("[;；]", typed))
    if len(parts) != len(problem.blanks):
        names = "; ".join(say(worded(name)) for name in problem.blanks)
        raise InputError(tr("Give a number for each blank, with semicolons between them: {names}.", names=names))
    if any(part and (len(part) > LONGEST_ANSWER or not readings(part)) for part in parts):
        raise InputError(NO_NUMBER)
    return parts


def _option(problem: Posed, typed: str) -> int:
    """By its words or as [2]. A bare number could be either, so it counts only where no option has a digit."""
    texts = [{_plain(say(worded(option.text), language)) for language in LANGUAGES} for option in problem.options]
    typed = _plain(typed)
    if len(named := [i for i, each in enumerate(texts) if typed in each]) == 1:
        return named[0]
    numbered = any(re.search(r"\d", text) for each in texts for text in each)
    found = re.fullmatch(r"\[(\d{1,3})\]" if numbered else r"\[?(\d{1,3})\]?", typed)
    if found and 1 <= int(found[1]) <= len(texts):
        return int(found[1]) - 1
    options = listed(f"[{n}]" for n in range(1, len(texts) + 1))
    raise InputError(tr("Give one option, in its own words or as: {options}.", options=options))


def _plain(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().replace("−", "-").split())
