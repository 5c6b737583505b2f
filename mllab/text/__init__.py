"""Words and numbers as people read them, in every language of the app."""

from mllab.text.messages import LANGUAGES, InputError, Text, Words, dotted, few, join, listed, quoted, say, tr, trn
from mllab.text.numbers import apart, factor, fixed, fraction, number, percent, superscript, tex, vector

__all__ = [
    "LANGUAGES",
    "InputError",
    "Text",
    "Words",
    "apart",
    "dotted",
    "factor",
    "few",
    "fixed",
    "fraction",
    "join",
    "listed",
    "number",
    "percent",
    "quoted",
    "say",
    "superscript",
    "tex",
    "tr",
    "trn",
    "vector",
]
