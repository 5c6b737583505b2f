"""The books whose worked examples are presets, and their tables. The credits are in resources/data/README.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from mllab.data import roles
from mllab.data.dataset import Dataset
from mllab.paths import RESOURCES
from mllab.text import Text, tr


@dataclass(frozen=True)
class Book:
    credit: Text
    also: str  # further words that a search finds it by


ZHOU = Book(tr("Zhou Zhihua, Machine Learning"), "watermelon 西瓜书")
LI = Book(tr("Li Hang, Statistical Learning Methods"), "lihang")
TAN = Book(tr("Tan, Steinbach and Kumar, Introduction to Data Mining"), "陈封能")
HAN = Book(tr("Han, Kamber and Pei, Data Mining"), "jiawei concepts techniques 韩家炜")
KAUFMAN = Book(tr("Kaufman and Rousseeuw, Finding Groups in Data"), "")
RUSSELL = Book(tr("Russell and Norvig, Artificial Intelligence, 3rd edition"), "aima modern approach")
SUTTON = Book(tr("Sutton and Barto, Reinforcement Learning"), "cliff")
BOOKS = (ZHOU, LI, TAN, HAN, KAUFMAN, RUSSELL, SUTTON)


@dataclass(frozen=True)
class BookTable:
    """A file of resources/data/textbook. Calling it gives the data, so it serves as a preset's `data`."""

    title: Text
    file: str
    features: tuple[str, ...] = ()  # if not all
    label: str | None = None
    split: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)

    def __call__(self) -> Dataset:
        from mllab.data.reading.files import read_text  # kept off the window's start-up path
        from mllab.data.reading.options import Options

        text = (RESOURCES / "data" / "textbook" / self.file).read_text(encoding="utf-8")
        data = read_text("", text, Options(kinds=self.kinds)).data
        if data.kind == "table":
            data = roles.with_split(data, data.find(self.split) if self.split else None)
            data = roles.with_label(data, data.find(self.label) if self.label else None)
            data = replace(data, features=tuple(map(data.find, self.features)) or tuple(data.candidates()))
        return replace(data, name=self.title)


_LOOKS = ("色泽", "根蒂", "敲声", "纹理", "脐部", "触感")
WATERMELON_2 = BookTable(tr("Watermelons 2.0 (Zhou)"), "watermelon.csv", _LOOKS, "好瓜")
# 脐部 and 色泽 tie at the root of the training rows. The book takes 脐部, so it comes first.
WATERMELON_2_SPLIT = replace(WATERMELON_2, features=tuple(dict.fromkeys(("脐部", *_LOOKS))), split="划分")
WATERMELON_3 = BookTable(tr("Watermelons 3.0 (Zhou)"), "watermelon.csv", (*_LOOKS, "密度", "含糖率"), "好瓜")
LOANS = BookTable(tr("Loan applications (Li)"), "loans.csv", label="类别")
FIFTEEN_CASES = BookTable(tr("Fifteen cases (Li)"), "fifteen-cases.csv", ("X1", "X2"), "Y", kinds={"X1": "nominal"})
THREE_POINTS = BookTable(tr("Three points (Li)"), "three-points.csv", ("x1", "x2"), "y")
COMPUTER_BUYERS = BookTable(tr("Computer buyers (Han)"), "computer-buyers.csv", label="buys_computer")
TEN_NEIGHBOURS = BookTable(tr("Ten values (Tan)"), "ten-neighbours.csv", ("x",), "y")
TEN_SCORES = BookTable(tr("Ten scores (Tan)"), "ten-scores.csv", ("score",), "class")
