"""Apriori against brute force, and PageRank against networkx."""

from itertools import combinations

import networkx as nx
import numpy as np
from hypothesis import given, settings
from pytest import approx

from mllab.text import say
from tests.helpers import final, run, seeds


@given(seeds)
@settings(max_examples=15)
def test_apriori_equals_brute_force(seed):
    rng, items = np.random.default_rng(seed), "abcdef"
    baskets = [set(rng.choice(list(items), rng.integers(1, 7)).tolist()) for _ in range(20)]
    least, tenths = int(rng.integers(1, 8)), int(rng.integers(11))
    found = final("apriori", baskets=[sorted(b) for b in baskets], support=least / 20, confidence=tenths / 10)
    counts = {s: sum(set(s) <= b for b in baskets) for k in range(1, 7) for s in combinations(items, k)}
    frequent = {s: count for s, count in counts.items() if count >= least}
    assert {tuple(each["items"]): each["count"] for each in found["itemsets"]} == frequent
    rules = {
        (x, y): (both / counts[x], 20 * both / counts[x] / counts[y])
        for x in frequent
        for y in frequent
        if (both := frequent.get(tuple(sorted(x + y)))) and 10 * both >= tenths * counts[x]
    }
    assert len(found["rules"]) == len(rules)
    for rule in found["rules"]:
        assert (rule["confidence"], rule["lift"]) == approx(rules[tuple(rule["if"]), tuple(rule["then"])])


def test_a_support_that_is_met_exactly_is_met():
    found = final("apriori", baskets="a\n" * 7 + "b\n" * 93, support=0.07)  # 0.07 × 100 is a little over 7
    assert [each["items"] for each in found["itemsets"]] == [["a"], ["b"]]


def test_apriori_presets():
    (rule,) = final("apriori", preset="tea")["rules"]
    assert (rule["if"], rule["then"], rule["confidence"]) == (["tea"], ["coffee"], 0.75) and rule["lift"] < 1
    flood = final("apriori", preset="low")["rules"]
    assert len(flood) >= 24 and 2 * sum(rule["count"] == 1 for rule in flood) > len(flood)
    triples = run("apriori", preset="book").states[-1].levels[2]
    assert (len(triples.joined), len(triples.kept), list(triples.counts)) == (6, 2, [2, 2])


def test_an_explosion_is_stopped_with_a_size_that_fits():
    ending = run("apriori", baskets=[range(500)]).ending
    assert ending.name == "unsuitable" and "size 2" in say(ending.message)
    assert len(final("apriori", baskets=[range(500)], **ending.remedies[0].values)["itemsets"]) == 500


@given(seeds)
@settings(max_examples=15)
def test_pagerank_equals_networkx(seed):
    """With dead ends, links to the page itself, repeated links and a page with none."""
    rng = np.random.default_rng(seed)
    links, damping = rng.integers(20, size=(rng.integers(1, 50), 2)).astype(str).tolist(), rng.uniform(0.1, 0.9)
    (graph := nx.DiGraph(links)).add_node("alone")
    expected = nx.pagerank(graph, damping, max_iter=1000, tol=1e-12)
    assert final("pagerank", edges=[*links, ["alone"]], damping=damping)["ranks"] == approx(expected, abs=1e-7)


def test_pagerank_presets():
    assert final("pagerank", preset="trap")["ranks"]["E"] == approx(1)
    assert final("pagerank", preset="trap", damping=0.85)["ranks"]["E"] < 0.6
    assert final("pagerank", preset="leak")["total"] < 1e-6
    assert final("pagerank", preset="leak", dead_ends="spread")["total"] == approx(1)
    farm = final("pagerank", preset="farm")["ranks"]
    assert max(farm, key=farm.get) == "S"
    assert final("pagerank", preset="book")["ranks"]["C"] == approx(95 / 148)


def test_rank_that_goes_round_for_ever_is_said_to():
    ending = run("pagerank", edges="a,b;b,a;c,a", damping=1).ending
    assert ending.name == "limit" and ending.remedies
