"""What naive Bayes asks: a prior, each likelihood, the class, and its posterior."""

import numpy as np

from mllab.lessonkit.asking import digits_for, highest, pairs, products, shown
from mllab.lessons.classification.naive_bayes.algorithm import Counts, Phase, State
from mllab.lessons.classification.naive_bayes.story import Story
from mllab.scene.frame import Option, Plot, Question
from mllab.scene.question import blank, lines
from mllab.text import Words, join, number, tr

MOST_CLASSES, MOST_FACTORS = 5, 6


def ask(story: Story, state: State, with_prior: bool, plots: dict[str, Plot]) -> Question | None:
    if len(story.present) > MOST_CLASSES or state.phase is Phase.DONE:
        return None
    if state.phase is Phase.PRIOR:
        return _prior(story, plots)
    if state.phase is Phase.FIT:
        return None if np.isnan(story.x[state.attribute]) else _likelihood(story, state.attribute, plots)
    return _class(story, with_prior, plots) if state.phase is Phase.LIKELIHOOD else _posterior(story, plots)


def _prior(story: Story, plots: dict[str, Plot]) -> Question:
    n, prior = len(story.job.X), story.model.prior
    c, sizes = int(prior.argmax()), np.bincount(story.job.y, minlength=len(prior))
    prompt = tr(
        "The classes have these many rows: {list}. What is the prior of class {name}?",
        list=pairs([story.said[c] for c in story.present], sizes[story.present]),
        name=story.said[c],
    )
    size, working = sizes[c], f"P(c) = {sizes[c]}/{n}"
    if story.how.smooth_prior:
        k = len(story.present)
        prompt = join(prompt, tr("Laplace smoothing adds 1 to each of the K = {k} classes.", k=k))
        size, n, working = size + 1, n + k, f"P(c) = ({size} + 1)/({n} + {k})"
    return Question(prompt, working, plots, blanks=[blank("P(c)", prior[c], size / n)])


def _likelihood(story: Story, a: int, plots: dict[str, Plot]) -> Question:
    fitted, factor, job = story.model.attributes[a], story.factor(a), story.job
    c = int(story.present[factor[story.present].argmax()])
    case = f"{job.names[a]} = {story.value(a)}"
    if isinstance(fitted, Counts):
        hits, total, m, values = (
            fitted.counts[int(story.x[a]), c],
            fitted.counts[:, c].sum(),
            fitted.m,
            len(fitted.counts),
        )
        prompt = tr(
            "In class {name}, {hits} of {total} rows have {case}. The attribute has V = {values} values, and m = {m}. "
            "What is the likelihood, (count + m/V) / (rows + m)?",
            name=story.said[c],
            hits=hits,
            total=total,
            case=case,
            values=values,
            m=m,
        )
        read = float(shown(m))
        working = f"({hits} + {number(m)}/{values}) / ({total} + {number(m)})"
        found = (hits + read / values) / (total + read) if total + read else factor[c]
        if m and fitted.p is not None:
            p = float(shown(fitted.p[int(story.x[a]), c]))
            prompt = tr(
                "In class {name}, {hits} of {total} rows have {case}. With m = {m} and p = {p}, what is the "
                "likelihood, (count + m·p) / (rows + m)?",
                name=story.said[c],
                hits=hits,
                total=total,
                case=case,
                m=m,
                p=p,
            )
            working = f"({hits} + {number(m)} × {number(p)}) / ({total} + {number(m)})"
            found = (hits + read * p) / (total + read)
    else:
        exact, spread = np.array([story.x[a], fitted.mean[c]]), np.sqrt(fitted.variance[c])
        digits = digits_for(exact, spread / 4)
        (x, mean), sigma = shown(exact, digits), float(shown(spread))
        prompt = tr(
            "In class {name}, {column} has mean μ = {mean} and deviation σ = {sigma}. What is the density exp(−z²/2) / "
            "(σ√(2π)) at {x}, where z = (x − μ)/σ?",
            name=story.said[c],
            column=job.names[a],
            mean=number(mean, digits),
            sigma=sigma,
            x=number(x, digits),
        )
        z = (x - mean) / sigma
        working, found = f"z = {number(z)}", np.exp(-(z**2) / 2) / (sigma * np.sqrt(2 * np.pi))
    return Question(prompt, working, plots, blanks=[blank(tr("Likelihood"), factor[c], found)])


def _class(story: Story, with_prior: bool, plots: dict[str, Plot]) -> Question | None:
    known, present = np.flatnonzero(~np.isnan(story.x)).tolist(), story.present
    if not 0 < len(known) <= MOST_FACTORS:
        return None
    factors = np.array([story.model.prior] * with_prior + [story.factor(a) for a in known]).T[present]
    scores, names = shown(factors).prod(axis=1), [story.names[c] for c in present]
    if not 0 < scores.max() < np.inf:
        return None
    header: list[Words] = [tr("Class"), *["P(c)"] * with_prior]
    header += [f"P({story.job.names[a]} = {story.value(a)} | c)" for a in known]
    facts = [header]
    facts += [[name, *map(number, row)] for name, row in zip(names, factors, strict=True)]
    right = highest(scores) | highest(story.model.posterior(story.x[None], with_prior)[0, present])
    prompt = tr("Which class does naive Bayes give this case, by the {rule} rule?", rule="MAP" if with_prior else "ML")
    working = tr("The products of each row are {list}.", list=pairs([story.said[c] for c in present], scores))
    rows = zip(names, factors, scores, strict=True)
    working = lines(working, *(f"{name}: {' × '.join(map(number, row))} = {number(p)}" for name, row, p in rows))
    return Question(
        prompt, working, plots, [Option(n, bool(ok)) for n, ok in zip(names, right, strict=True)], facts=facts
    )


def _posterior(story: Story, plots: dict[str, Plot]) -> Question | None:
    present, c = story.present, story.best
    prior, likelihood = shown([story.model.prior, np.exp(story.model.log_likelihood(story.x[None])[0])])
    total = prior[present] @ likelihood[present]
    if not 1e-200 < total < np.inf:
        return None
    facts: list[list[Words]] = [["", *(story.names[j] for j in present)]]
    facts += [["P(c)", *map(number, prior[present])], ["P(x | c)", *map(number, likelihood[present])]]
    prompt = tr("By Bayes' rule, what is the posterior of class {name}?", name=story.said[c])
    working = f"{products(prior[[c]], likelihood[[c]])} / ({products(prior[present], likelihood[present])})"
    found = blank("P(c | x)", story.posterior[c], prior[c] * likelihood[c] / total)
    return Question(prompt, working, plots, blanks=[found], facts=facts)
