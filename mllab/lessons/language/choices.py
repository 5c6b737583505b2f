"""What every lesson on a text declares, and the built-in texts, which a small grammar generates."""

import random
from collections.abc import Sequence
from itertools import product

from mllab.lessonkit.about import Preset, Score
from mllab.lessonkit.parameters import Choice, Corpus, Integer, Word
from mllab.text import tr

ENGLISH = (
    ("king queen boy girl", "cat dog fox", "bread rice soup", "tea milk coffee", "garden forest house", "hot cold"),
    (
        "the {0} drinks {3}.",
        "the {0} eats {2}.",
        "the {0} feeds the {1}.",
        "the {1} sleeps in the {4}.",
        "the {0} walks to the {4}.",
        "{3} is {5}.",
    ),
)
CHINESE = (
    ("国王 王后 男孩 女孩", "小猫 小狗 狐狸", "面包 米饭 饺子", "红茶 牛奶 果汁", "花园 森林 房间", "烫 凉"),
    ("{0}品尝{3}。", "{0}购买{2}。", "{0}抚摸{1}。", "{1}在{4}睡觉。", "{0}走进{4}。", "{3}非常{5}。"),
)


def generated(groups: Sequence[str], patterns: Sequence[str]) -> str:
    choices = list(product(*(group.split() for group in groups)))
    sentences = sorted({pattern.format(*words) for pattern in patterns for words in choices})
    random.Random(4).shuffle(sentences)
    return "\n".join(sentences)


CORPUS = Corpus(
    "corpus", tr("Text"), tr("Type, paste or open a text, in English or Chinese."), generated(*ENGLISH), shared=True
)
SEGMENT = Choice(
    "segment",
    tr("Split Chinese into"),
    tr("Words are found by jieba's dictionary and model."),
    "words",
    {"words": tr("Words"), "characters": tr("Characters")},
)
VOCABULARY = Integer(
    "vocabulary", tr("Vocabulary"), tr("Only this many of the commonest words are kept."), 300, 2, 1000
)
WORD = Word("word", tr("Words nearest to"), tr("A word of the text. If this is empty, one is chosen."), "")
IN_CHINESE = Preset(
    "chinese",
    tr("A Chinese text"),
    tr("Chinese has no spaces, so it is first cut into words. After that, nothing depends on the language."),
    {"corpus": generated(*CHINESE)},
)
OPPOSITES = Preset(
    "opposites",
    tr("Opposites look alike"),
    tr("“hot” and “cold” keep the same company, so each is the other's nearest word. Context shows use, not meaning."),
    {"word": "hot"},
    fails=True,
)
WORDS = Score("words", tr("Vocabulary"))


def window_parameter() -> Integer:
    return Integer("window", tr("Window"), tr("How many words on each side count as context."), 2, 1, 5)


def dimensions_parameter(usual: int) -> Integer:
    return Integer("dimensions", tr("Dimensions"), tr("How many numbers stand for a word."), usual, 2, 32)
