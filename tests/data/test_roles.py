"""Tables in the shapes of well-known courses' files, with invented values."""

import numpy as np
import pytest

from mllab.data.reading.files import read_text
from mllab.data.roles import guess_target, with_all_features
from mllab.text import say
from tests.data.test_reading import written
from tests.helpers import run

N = 120


def column(code, rng):
    """f: fractions; #: 1, 2, 3, …; 3-9: whole numbers; a|b: one of these; a<b: sorted; w90: that many words."""
    if code == "f":
        return (rng.random(N) * 50).round(2)
    if code == "#":
        return np.arange(1, N + 1)
    if "|" in code or "<" in code:
        chosen = rng.choice(code.replace("<", "|").split("|"), N)
        return np.sort(chosen) if "<" in code else chosen
    if code[0] == "w":
        return [f"word {i % int(code[1:])}" for i in range(N)]
    if code == "ticket":
        return [f"{'' if i % 4 else 'PC '}{17000 + 7 * (i % 90)}" for i in range(N)]
    return rng.integers(*map(int, code.split("-")), N, endpoint=True)


def shaped(header, codes):
    rng = np.random.default_rng(1)
    rows = zip(*(map(str, column(code, rng)) for code in codes.split()), strict=True)
    return read_text("", written([header.split(","), *rows] if header else rows)).data


# The header, the columns, and then the ids, the label and the target, by number from 0.
COURSES = {
    "advertising": (",TV,radio,newspaper,sales", "# f f f f", [0], None, 4),
    "wine": ("", "1<2<3 f f 70-160 f f 280-1600", [], 0, 0),
    "wine, shuffled": ("", "1|2|3 f f 70-160 f f 280-1600", [], 0, 0),
    "breast cancer": ("", "60000-1400000 1-10 1-10 1-10 1|2|5|10|? 2|4", [0], 5, 5),
    "wdbc": ("", "8000-9000000 M|B f f f f", [0], 1, 5),
    "auto-mpg": ("mpg,cylinders,hp,weight,model year,origin,car name", "f 3-8 f f 70-82 1-3 w90", [6], None, 0),
    "titanic": (
        "PassengerId,Survived,Pclass,Name,Sex,Age,Ticket,Fare,Embarked",
        "# 0|1 1-3 w120 male|female f ticket f S|C|Q",
        [0, 3, 6],
        1,
        1,
    ),
    "titanic, with a class": ("survived,age,fare,class,alone", "0|1 f f First|Third True|False", [], 0, 0),
    "boston": ("", "f f 0|1 f 1-24 f f", [], None, 6),
    "california": ("longitude,latitude,income,median_house_value,ocean", "f f f 15000-500000 bay|inland", [], 4, 3),
    "king county": ("id,price,bedrooms,zipcode,lat,long", "1000000-9000000 f 1-6 98001-98020 f f", [0, 3], None, 1),
    "mall": (
        "CustomerID,Gender,Age,Income (k$),Spending Score (1-100)",
        "# Male|Female 18-70 15-130 1-99",
        [0],
        None,
        4,
    ),
    "startups": ("R&D,Administration,Marketing,State,Profit", "f f f Ohio|Utah|Iowa f", [], None, 4),
    "insurance": ("age,sex,bmi,children,smoker,charges", "18-64 male|female f 0-5 yes|no f", [], None, 5),
    "abalone": ("", "M|F|I f f f f 1-29", [], None, 5),
    "glass": ("", "# f f f f 1<2<3<5<6<7", [0], 5, 5),
    "zoo": ("", "w119 0|1 0|1 0|2|4|6 0|1 1-7", [0], 5, 5),
    "letters": ("", "A|B|C|D 0-15 0-15 0-15 0-15", [], 0, 4),
    "houses": ("", "850-4500 1-5 170000-700000", [], None, 2),
    "prices first": ("", "170000|250000|399900|410500 f f f", [], None, 3),
    "ads": ("User ID,Gender,Age,EstimatedSalary,Purchased", "15500000-15900000 Male|Female 18-60 f 0|1", [0], 4, 4),
    "heart": ("age,sex,cp,chol,thal,target", "29-77 0|1 0-3 120-560 0-3 0|1", [], 5, 5),
    "admissions": ("Serial No.,GRE,CGPA,Research,Chance of Admit", "# 290-340 f 0|1 f", [0], None, 4),
    "ucla": ("admit,gre,gpa", "0|1 220-800 f", [], 0, 0),
    "diabetes": ("age,bmi,bp,target", "f f f 25-3000", [], None, 3),
    "numbered": ("RID,age,student,buys", "# young|old yes|no yes|no", [0], 3, None),
    "acids": ("lipid,acid,kind", "100-300 1-90 a|b", [], 2, 1),
    "hours": ("hours,passed", "f 0|1", [], 1, 1),
    "a constant last": ("a,b,sort,batch", "f f x|y z|z", [], 2, 1),
}


@pytest.mark.parametrize("course", COURSES)
def test_roles_are_those_that_the_course_means(course):
    header, codes, *expected = COURSES[course]
    data = shaped(header, codes)
    assert [[i for i, c in enumerate(data.columns) if c.is_id], data.label, guess_target(data)] == expected
    assert not any(c.missing for c in data.columns) or "?" in codes


def test_only_a_label_found_by_place_is_a_guess():
    assert shaped("a,b,c", "f f x|y").guessed == ("label",)
    assert shaped("a,b,class", "f f x|y").guessed == shaped("a,b,c", "f f f").guessed == ()


def test_a_split_column_and_a_constant_one_are_no_features():
    data = shaped("one,a,b,c,part", "1|1 f f x|y train|test")
    assert (data.split, data.label, data.features, with_all_features(data).features) == (4, 3, (1, 2), (1, 2))


@pytest.mark.parametrize("code", ["w101", "#"])
def test_too_many_classes_are_called_that(code):
    assert "at most 100 classes" in say(run("knn", shaped("a,b,class", f"f f {code}")).ending.message)
