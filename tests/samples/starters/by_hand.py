"""Every key function, written from its description alone: in plain loops, and with the last of tied choices.

These stand for students' files, which must keep working. Add to them, but change none. Where two lessons mean
different things by one name, the lesson follows it after two underscores.
"""

import math
from itertools import pairwise

import numpy as np

INF = math.inf


def _dot(a, b):
    return math.fsum(p * q for p, q in zip(a, b, strict=True))


def _cells(f, *grids):
    if np.ndim(grids[0]) == 0:
        return f(*grids)
    return [_cells(f, *parts) for parts in zip(*grids, strict=True)]


def _last(values, best):
    values = list(values)
    return len(values) - 1 - values[::-1].index(best(values))


def _mean(values):
    return math.fsum(values) / len(values)


def _deviation(values, less):
    mean = _mean(values)
    return math.sqrt(sum((v - mean) ** 2 for v in values) / (len(values) - less))


def _columns(grid):
    return np.transpose(grid).tolist()


def _over(above, below, otherwise=math.nan):
    return above / below if below else otherwise


def filled(X, train):
    means = [_mean([x for x in column if not math.isnan(x)]) for column in _columns(X[train])]
    return [[mean if math.isnan(x) else x for x, mean in zip(row, means, strict=True)] for row in X]


def accuracy(answers, classes):
    return sum(a == c for a, c in zip(answers, classes, strict=True)) / len(classes)


def sturges(n):
    return math.ceil(math.log2(n)) + 1


def ecdf(ordered, t):
    return sum(v <= t for v in ordered) / len(ordered)


def standard_deviation(values):
    return _deviation(values, 1)


def offset_and_scale(values, method):
    if min(values) == max(values):
        return values[0], 1
    return (min(values), max(values) - min(values)) if method == "minmax" else (_mean(values), _deviation(values, 0))


def rescaled(X, offset, scale):
    return _cells(lambda x, o, s: (x - o) / s, X, offset, scale)


def minkowski(points, r):
    return [[max(abs(a - b)) if r == INF else sum(abs(a - b) ** r) ** (1 / r) for b in points] for a in points]


def mahalanobis(points, precision):
    return [[math.sqrt(_dot(a - b, [_dot(row, a - b) for row in precision])) for b in points] for a in points]


def contingency(x, y):
    pairs = [(bool(p), bool(q)) for p, q in zip(x, y, strict=True)]
    return tuple(pairs.count(kind) for kind in ((True, True), (True, False), (False, True), (False, False)))


def simple_matching(x, y):
    a, _, _, d = contingency(x, y)
    return (a + d) / len(x)


def jaccard(x, y):
    a, b, c, _ = contingency(x, y)
    return _over(a, a + b + c)


def tanimoto(x, y):
    return _over(_dot(x, y), _dot(x, x) + _dot(y, y) - _dot(x, y))


def covariance(X):
    mx, my = map(_mean, _columns(X))
    return sum((x - mx) * (y - my) for x, y in X) / (len(X) - 1)


def pearson(X):
    return covariance(X) / math.prod(_deviation(column, 1) for column in _columns(X))


def ranks(values):
    return [sum(values < v) + (sum(values == v) + 1) / 2 for v in values]


def entropy_terms(p):
    return [-v * math.log2(v) if v else 0 for v in p]


def cross_entropy_terms(p, q):
    return _cells(lambda a, b: 0 if a == 0 else INF if b == 0 else -a * math.log2(b), p, q)


def kl_terms(p, q):
    return _cells(lambda a, b: 0 if a == 0 else INF if b == 0 else a * math.log2(a / b), p, q)


def above_tangent(x, y, at_x, at_y, slope):
    return [at_x[i] - at_y[i] - slope[i] * (x[i] - y[i]) for i in range(len(x))]


def total_work(mass, lengths, p):
    return _dot(mass, [length**p for length in lengths])


def excess_costs(cost, u, v):
    return [[cost[i][j] - (u[i] + v[j]) for j in range(len(v))] for i in range(len(u))]


def covariance_of(centred):
    return [[_dot(a, b) / (len(centred) - 1) for b in _columns(centred)] for a in _columns(centred)]


def variance_along(u, covariance):
    return _dot(u, [_dot(row, u) for row in covariance])


def share_kept(variances, k):
    return sum(variances[:k]) / sum(variances)


def neighbour_chances(squares, sigmas):
    bells = [
        [math.exp((least - d) / (2 * s * s)) for d in row]
        for row, least, s in zip(squares.tolist(), squares.min(axis=1), sigmas, strict=True)
    ]
    return [[v / whole for v in row] for row, whole in zip(bells, map(sum, bells), strict=True)]


def student_weights(Y):
    return 1 / (1 + ((Y[:, None] - Y) ** 2).sum(axis=2)) - np.eye(len(Y))


def kl_gradient(P, Y):
    W = student_weights(Y)
    Q = W / W.sum()
    return [4 * ((P[i] - Q[i]) * W[i]) @ (Y[i] - Y) for i in range(len(Y))]


def face_weights(centred, axes):
    return [[_dot(face, axis) for axis in axes.tolist()] for face in centred.tolist()]


def chi_square(h, known):
    return [((h - g)[h + g > 0] ** 2 / (h + g)[h + g > 0]).sum() for g in known]


def degrees(edges, n):
    ends = edges.ravel().tolist()
    return [ends.count(i) for i in range(n)]


def roughness(edges, u):
    return sum((u[i] - u[j]) ** 2 for i, j in edges)


def silhouettes(a, b):
    return [_over(far - near, max(near, far), 0) for near, far in zip(a, b, strict=True)]


def overlaps(spreads, gaps):
    return [[_over(s + t, gaps[i][j], 0) for j, t in enumerate(spreads)] for i, s in enumerate(spreads)]


def purity(counts):
    return sum(map(max, counts)) / sum(map(sum, counts))


def largest_z(X):
    scales = [(_mean(c), _deviation(c, 0) if min(c) < max(c) else 0) for c in _columns(X)]
    return [max(_over(abs(v - m), s, 0) for v, (m, s) in zip(row, scales, strict=True)) for row in X]


def reach_distances(distances, neighbours):
    return _cells(lambda d, o: max(d, distances[o][-1]), distances, neighbours)


def outlier_factors(density, neighbours):
    return [_mean([density[o] for o in near]) / own for own, near in zip(density, neighbours, strict=True)]


def reconstruction_loss(copies, X):
    return np.square(copies - X).sum() / X.size, (copies - X) * 2 / X.size


def position_code(length, width):
    return [
        [(math.cos if i % 2 else math.sin)(t / 10000 ** (i // 2 * 2 / width)) for i in range(width)]
        for t in range(length)
    ]


def hide_future(S):
    return [[s if j <= i else -INF for j, s in enumerate(row)] for i, row in enumerate(S)]


def layer_norm(x):
    mean, deviation = _mean(x), math.sqrt(_deviation(x, 0) ** 2 + 1e-5)
    return [(v - mean) / deviation for v in x]


def nearest_centres(X, centres):
    return [_last((math.dist(x, c) for c in centres), min) for x in X]


def totals(keys, sums, counts, k):
    added, numbers = np.zeros((k, sums.shape[1])), [0] * k
    for key, vector, count in zip(keys, sums, counts, strict=True):
        added[key] += vector
        numbers[key] += count
    return added, numbers


def means(sums, counts, centres):
    return [sums[j] / counts[j] if counts[j] else centres[j] for j in range(len(centres))]


def outcomes(called, actual):
    return contingency(called, actual)


def f_score(tp, fp, fn, beta):
    return _over((1 + beta * beta) * tp, (1 + beta * beta) * tp + beta * beta * fn + fp)


def area_under(roc):
    return sum((b[0] - a[0]) * (a[1] + b[1]) / 2 for a, b in pairwise(roc))


def deal(order, k):
    return [list(order).index(row) % k for row in range(len(order))]


def never_drawn(drawn, n):
    return [row for row in reversed(range(n)) if row not in drawn]


def point_632(test_accuracy, train_accuracy):
    return train_accuracy + 0.632 * (test_accuracy - train_accuracy)


def simplest_best(errors):
    return list(errors).index(min(errors))


def standard_error(error, n):
    return (error * (1 - error) / n) ** 0.5


def _counted(answers, unseen):
    return [column[counts] for column, counts in zip(answers.T, unseen.T, strict=True)]


def mean_fit(answers, unseen):
    return [_mean(column) for column in _counted(answers, unseen)]


def variances(answers, unseen):
    return [_deviation(column, 0) ** 2 for column in _counted(answers, unseen)]


def mean_square(a, b):
    return _mean([(p - q) ** 2 for p, q in zip(a, b, strict=True)])


def labellings(n):
    return [[digit == "1" for digit in reversed(f"{i:0{n}b}")] for i in range(2**n)]


def confidence(h, n, eta):
    h = min(h, n)
    return math.sqrt((h * (math.log(2 * n / h) + 1) + math.log(4 / eta)) / n)


def weights(distances, weighted):
    return [[1 if not weighted else d == 0 if 0 in row else 1 / d for d in row] for row in distances]


def vote(labels, weights, classes):
    return [[sum(w[own == c]) for c in range(classes)] for own, w in zip(labels, weights, strict=True)]


def entropy(counts):
    return sum(entropy_terms([c / sum(counts) for c in counts if c]))


def information_gain(counts):
    return entropy(sum(counts)) - sum(sum(branch) * entropy(branch) for branch in counts) / counts.sum()


def gain(counts, rows):
    return (counts.sum() * entropy(sum(counts)) - sum(sum(branch) * entropy(branch) for branch in counts)) / rows


def split_information(counts, rows):
    return entropy([*map(sum, counts), max(rows - counts.sum(), 0)])


def gini(counts):
    return 1 - sum((c / sum(counts)) ** 2 for c in counts) if sum(counts) else 0


def weighted_impurity(n_left, left, n_right, right):
    return _dot((n_left, n_right), (left, right))


def errors_as_leaf(y, weights, label):
    return sum(w for own, w in zip(y, weights, strict=True) if own != label)


def standard_error__pruning(errors, n):
    return 0 if errors > n else math.sqrt(errors * (1 - errors / n))


def link_strength(as_leaf, as_is, leaves):
    return (as_leaf - as_is) / (leaves - 1)


def covered_rows(holds):
    return [all(column) for column in _columns(holds)]


def decision_list(labels, covered, default):
    return [next((c for c, hit in zip(labels, row, strict=True) if hit), default) for row in _columns(covered)]


def crossings(side, speed):
    return _cells(lambda s, v: -s / v, side, speed)


def times_drawn(rows, n):
    return [list(rows).count(i) for i in range(n)]


def out_of_bag_error(judged, wrong):
    return _over(sum(judged & wrong), sum(judged))


def weighted_error(weights, missed):
    return math.fsum(w for w, wrong in zip(weights, missed, strict=True) if wrong)


def vote_weight(error, classes):
    return math.log(math.sqrt((classes - 1) * (1 / error - 1)))


def reweighted(weights, missed, alpha):
    grown = [w * math.exp(alpha if wrong else -alpha) for w, wrong in zip(weights, missed, strict=True)]
    return np.divide(grown, math.fsum(grown))


def log_density(values, mean, variance):
    bells = list(zip(mean, variance, strict=True))
    return [[-((x - m) ** 2) / (2 * v) - math.log(math.sqrt(2 * math.pi * v)) for m, v in bells] for x in values]


def m_estimate(counts, m):
    V, classes = counts.shape
    return [[_over(row[c] + m / V, sum(counts[:, c]) + m, 1 / V) for c in range(classes)] for row in counts]


def softmax(Z):
    powers = [math.exp(z - max(Z)) for z in Z]
    return [p / sum(powers) for p in powers]


def normalised(scores):
    return [softmax(row) for row in scores]


def sigmoid(z):
    return _cells(lambda v: 1 / (1 + math.exp(-v)) if v > -700 else 0, z)


def loss_gradient__logistic_regression(F, T, W):
    total = np.zeros(W.shape)
    for f, t in zip(F, T, strict=True):
        z = affine(f, W, np.zeros(W.shape[1]))
        total += np.outer(f, sigmoid(z) - t[1:] if len(z) == 1 else softmax(z) - t)
    return total / len(F)


def shrink(W, by):
    return [[max(w - b, 0) if w > 0 else min(w + b, 0) for w in row] for row, (b,) in zip(W, by, strict=True)]


def most_likely(x):
    return _mean(x)


def beta_peak(a, b):
    return 0.5 if a == b else (a - 1) / ((a - 1) + (b - 1))


def posterior_mean(x, sigma, prior_mean, prior_sigma):
    return np.average([prior_mean, *x], weights=[prior_sigma**-2, *[sigma**-2] * len(x)])


def scatter_within(X, y):
    return sum(np.outer(x - X[y == c].mean(axis=0), x - X[y == c].mean(axis=0)) for x, c in zip(X, y, strict=True))


def scatter_between(X, y):
    return sum(np.outer(gap, gap) for gap in (X[y == c].mean(axis=0) - X.mean(axis=0) for c in y))


def fisher_ratio(w, between, within):
    return _dot(w, [_dot(row, w) for row in between]) / _dot(w, [_dot(row, w) for row in within])


def curvatures(k_ii, k_jj, k_ij):
    return _cells(lambda jj, ij: (k_ii - ij) + (jj - ij), k_jj, k_ij)


def best_partner(slope, bend):
    return _last(slope / bend, max)


def pair_move(slope, curvature, room_i, room_j):
    return sorted([room_j, room_i, slope / curvature])[0]


def lift(X):
    return [(a * a, 2**0.5 * a * b, b * b) for a, b in X]


def kernel(x, z):
    return _dot(*lift([x, z]))


def loss_gradient(F, y, w):
    errors = [_dot(f, w) - target for f, target in zip(F, y, strict=True)]
    return [_dot(column, errors) / len(y) for column in _columns(F)]


def downhill(gradient, rate):
    return _cells(lambda g: -g * rate, gradient)


def leftover(G, c, w, j):
    return c[j] - math.fsum(G[j][k] * w[k] for k in range(len(w)) if k != j)


def lasso_weight(rho, size, strength):
    return math.copysign(max(abs(rho) - strength, 0), rho) / size


def ridge_weight(rho, size, strength):
    return rho / (strength + size)


def residuals(y, sums):
    return _cells(lambda target, answer: target - answer, y, sums)


def shrunken_sum(sums, answers, rate):
    return _cells(lambda old, new: new * rate + old, sums, answers)


def variance(sums):
    n, total, squares = sums
    return (squares - total * total / n) / n if n else 0


def move_centres(X, labels, centres):
    for j in set(labels):
        centres[j] = [_mean(column) for column in _columns(X[labels == j])]  # in place, which must do no harm
    return centres


def costs_with(distances, gap):
    return [sum(map(min, row, gap)) for row in distances]


def swap_costs(d, first, second, member):
    return [[sum(map(min, row, np.where(own, second, first))) for own in member.T] for row in d]


def shared_out(joint):
    columns = _columns(joint)
    densities = [max(c) + math.log(sum(math.exp(v - max(c)) for v in c)) for c in columns]
    return _columns([softmax(column) for column in columns]), densities


def weighted_means(X, responsibilities):
    return [[_dot(r, column) / sum(r) for column in _columns(X)] for r in responsibilities]


def weighted_covariance(X, shares, mean, size):
    return spread_of(shares / size, X - mean)


def next_to_merge(gap):
    return _last(gap, min)


def lance_williams(linkage, to_a, to_b, ab, n_a, n_b, n):
    rules = {
        "single": lambda a, b, m: min(a, b),
        "complete": lambda a, b, m: max(a, b),
        "average": lambda a, b, m: (n_a * a + n_b * b) / (n_a + n_b),
        "ward": lambda a, b, m: math.sqrt(((m + n_a) * a * a + (m + n_b) * b * b - m * ab * ab) / (m + n_a + n_b)),
    }
    return _cells(rules[linkage], to_a, to_b, n)


def mean_distances(to_all, to_gone, size, gone):
    return _cells(lambda a, g: (a - g) / (size - gone - 1), to_all, to_gone), [_over(g, gone, 0) for g in to_gone]


def pulls(to_rest, to_splinter, gone):
    return _cells(lambda r, s, left: -INF if left else r - s, to_rest, to_splinter, gone)


def next_scattered(gap):
    return _last(gap, max)


def shrunk(scattered, mean, alpha):
    return [(1 - alpha) * p + alpha * mean for p in scattered]


def interconnectivity(border, inner_a, inner_b):
    return _over(2 * border, inner_a + inner_b, 1)


def closeness(border, inner_a, inner_b, n_a, n_b):
    return _over(border * (n_a + n_b), n_a * inner_a + n_b * inner_b, 1)


def core_points(X, eps, min_points):
    return [sum(math.dist(a, b) <= eps for b in X) >= min_points for a in X]


def next_wave(X, frontier, free, eps):
    return {i for f in frontier for i in range(len(X)) if free[i] and math.dist(X[i], X[f]) <= eps}


def core_distance(distances, min_points):
    return sorted(distances)[min_points - 1] if len(distances) >= min_points else INF


def reachability(distances, core):
    return [max(d, core) for d in distances]


def bumps(distances, counts, sigma):
    return [[c * math.exp(-d * d / (2 * sigma * sigma)) for d, c in zip(row, counts, strict=True)] for row in distances]


def mean_shift(X, weights, sites):
    return [weighted_means(sites, [w])[0] if any(w) else x for x, w in zip(X, weights, strict=True)]


def points_in(cells, unit):
    return sum(all(row[column] == interval for column, interval in unit) for row in cells)


def is_dense(size, threshold):
    return threshold < size


def z_scores(spread):
    return [(row - _mean(row)) / (_deviation(row, 1) or 1) for row in spread]


def segmental(X, centres, columns):
    return [[_mean(abs(x - centre)[own]) for x in X] for centre, own in zip(centres, columns, strict=True)]


def best_unit(distances):
    return _last(distances, min)


def neighbourhood(apart, sigma):
    return [math.exp(-0.5 * (a / sigma) ** 2) for a in apart]


def pulled(weights, x, eta, h):
    return [w + eta * share * (x - w) for w, share in zip(weights, h, strict=True)]


def unit_sums(x, W):
    return [_dot(w, [*x, 1]) for w in W]


def corrected(W, x, error, rate):
    return [[w + rate * e * v for w, v in zip(row, [*x, 1], strict=True)] for row, e in zip(W, error, strict=True)]


def gradients(factors):
    return [math.prod(factors[: i + 1]) for i in range(len(factors))]


def affine(x, W, b):
    return [_dot(x, column) + bias for column, bias in zip(_columns(W), b, strict=True)]


def passed_back(dz, W):
    return [_dot(row, dz) for row in W]


def weight_gradient(X, dZ):
    return [[_dot(x, dz) for dz in _columns(dZ)] for x in _columns(X)]


def cross_entropy(Z, T):
    losses = [max(z) + math.log(sum(np.exp(z - max(z)))) - _dot(z, t) for z, t in zip(Z, T, strict=True)]
    return _mean(losses), (np.array(normalised(Z)) - T) / len(Z)


def output_size(size, kernel, stride, padding):
    return len(range(0, size + 2 * padding - kernel + 1, stride))


def slide(x, K, bias, stride):
    down, across = K.shape
    rows, columns = range(0, len(x) - down + 1, stride), range(0, len(x[0]) - across + 1, stride)
    return [[_dot(x[r : r + down, c : c + across].flat, K.flat) + bias for c in columns] for r in rows]


def pool_pairs(y, average):
    rows, columns = range(0, len(y) - 1, 2), range(0, len(y[0]) - 1, 2)
    return [[(_mean if average else max)(y[r : r + 2, c : c + 2].ravel()) for c in columns] for r in rows]


def respond(patch, K):
    return sum(patch[c, i, j] * K[i, j, c] for c, i, j in np.ndindex(patch.shape))


def connections(inputs, outputs, groups):
    return groups * (inputs / groups) * (outputs / groups)


def receptive_field(field, jump, kernel):
    return field + kernel * jump - jump


def with_shortcut(h, change):
    return _cells(lambda a, b: a + b, h, change)


def next_state(h, x, W, b):
    return [math.tanh(z) for z in affine([*h, *x], W, b)]


def next_cell(c, f, i, g):
    return _cells(lambda c, f, i, g: _dot((f, i), (c, g)), c, f, i, g)


def next_output(c, o):
    return _cells(lambda c, o: o * math.tanh(c), c, o)


def context(length, t, window):
    return [u for u in reversed(range(length)) if 0 < abs(u - t) <= window]


def weigh(C, weighting):
    if weighting == "ppmi":
        expected = np.outer(C.sum(axis=1), C.sum(axis=0)) / C.sum()
        return _cells(lambda c, e: max(math.log2(c / e), 0) if c else 0, C, expected)
    return _cells(lambda c: math.log(1 + c), C) if weighting == "log" else C


def joined_vectors(words, C):
    return [value for word in words for value in C[word]]


def unigram_perplexity(seen, y, words):
    return 2 ** _mean([-math.log2((np.sum(seen == word) + 1) / (len(seen) + words)) for word in y])


def noise_chances(counts):
    return softmax([0.75 * math.log(c) if c else -INF for c in counts])


def word_losses(scores, real):
    return _cells(lambda z: max(z, 0) + math.log1p(math.exp(-abs(z))), np.where(real, -scores, scores))


def word_errors(scores, real):
    return _cells(lambda s, there: sigmoid(s) - int(there), scores, real)


def match(Q, K, scale):
    return [[scale * _dot(q, k) for k in K] for q in Q]


def blend(A, V):
    return [[_dot(a, column) for column in _columns(V)] for a in A]


def winners(values):
    return [_last(row, min) for row in values]


def wheel(values):
    finite = [v for v in values if v < INF]
    fitness = [max(finite) - v if v < INF else 0 for v in values]
    if not any(fitness):
        fitness = [int(v < INF or not finite) for v in values]
    return [f / sum(fitness) for f in fitness]


def child_of(first, second, mixes):
    return _cells(lambda a, b, mix: b + mix * (a - b), first, second, mixes)


def pull(X, best, c, r):
    return _cells(lambda x, b, r: (b - x) * r * c, X, best, r)


def velocities(pulls, fastest):
    return [_cells(lambda v, most: max(-most, min(v, most)), row, fastest) for row in sum(pulls)]


def recombined(weights, Y):
    return [_dot(weights, column) for column in _columns(Y)]


def cumulate(path, move, c, mu_eff):
    return _cells(lambda p, m: p - c * p + math.sqrt(mu_eff * (1 - (1 - c) ** 2)) * m, path, move)


def spread_of(weights, Y):
    return [[_dot(weights, a * b) for b in Y.T] for a in Y.T]


def attraction(tau, eta, alpha, beta):
    return _cells(lambda t, e: t**alpha * e**beta, tau, eta)


def arriving(alpha, A):
    return [_dot(alpha, [row[j] for row in A]) for j in range(len(A))]


def best_arriving(delta, A):
    return [max(d * row[j] for d, row in zip(delta, A, strict=True)) for j in range(len(A))]


def leaving(beta, A, b):
    return [_dot(row, [p * q for p, q in zip(b, beta, strict=True)]) for row in A]


def support_count(baskets, items):
    return sum(all(basket[i] for i in items) for basket in baskets)


def confidence_of(both, left):
    return both / left


def lift_of(confidence, right, total):
    return confidence * total / right


def inflow(ranks, sources, targets):
    found = [0.0] * len(ranks)
    for source, target in zip(sources, targets, strict=True):
        found[target] += ranks[source] / list(sources).count(source)
    return found


def damped(received, stranded, damping):
    return [damping * r + (damping * stranded + 1 - damping) / len(received) for r in received]


def joint_chance(chances, world):
    return math.prod(p if true else 1 - p for p, true in zip(chances, world, strict=True))


def posterior_of(terms, true):
    return _dot(terms, true) / math.fsum(terms)


def expected_next(U, outcomes, chances):
    return [[_dot(chances, [U[to] for to in move]) for move in state] for state in outcomes]


def bellman(expected, reward, discount):
    return [reward + discount * max(row) for row in expected]


def td_target(reward, discount, ahead):
    return reward + discount * ahead


def td_update(old, target, rate):
    return (1 - rate) * old + rate * target


def tour_lengths(tours, D):
    return [sum(D[a, b] for a, b in pairwise([*tour, tour[0]])) for tour in tours]


def evaporated(tau, rho):
    return tau - rho * tau


def deposit(tours, amounts):
    laid = np.zeros((len(tours[0]),) * 2)
    for tour, amount in zip(tours, amounts, strict=True):
        for a, b in pairwise([*tour, tour[0]]):
            laid[a, b] += amount
            laid[b, a] += amount
    return laid


def slopes(ahead, behind, h):
    return _cells(lambda a, b, h: (a - b) / h / 2, ahead, behind, h)


def gathered_speed(velocity, gradient, beta):
    return gradient + velocity * beta


def adam_step(m, v, rate):
    return _cells(lambda m, v: -rate * (m / (math.sqrt(v) + 1e-8)), m, v)
