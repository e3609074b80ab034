"""The dimensions, straight from their definitions. A class is a collection of rows, of labels or of Fractions."""

from fractions import Fraction
from functools import cache
from itertools import combinations, count, product

from reference.games import round_value


def contexts_of(rows):
    return range(len(next(iter(rows))))


def largest(holds):
    """The largest d with a property that passes from d to d - 1, or -1."""
    return next(d for d in count() if not holds(d)) - 1


def patterns(rows, xs):
    return {tuple(row[x] for x in xs) for row in rows}


def vc_dimension(rows):
    def holds(d):
        return len(rows) >= 2**d and any(len(patterns(rows, xs)) == 2**d for xs in combinations(contexts_of(rows), d))

    return largest(holds)


def growth_function(rows, points):
    return max(len(patterns(rows, xs)) for xs in product(contexts_of(rows), repeat=points))


def star_number(rows):
    def is_star(xs):
        seen = patterns(rows, xs)
        return any(all((*c[:i], 1 - c[i], *c[i + 1 :]) in seen for i in range(len(xs))) for c in seen)

    return largest(lambda d: rows and any(map(is_star, combinations(contexts_of(rows), d))))


def sides(rows, x, alpha):
    """The rows below and above each threshold that matters: any other can be lowered until it meets a value."""
    for s in {row[x] + alpha for row in rows}:
        yield frozenset(r for r in rows if r[x] <= s - alpha), frozenset(r for r in rows if r[x] >= s + alpha)


def strict_sides(rows, x):
    for s in {row[x] for row in rows}:
        yield frozenset(r for r in rows if r[x] < s), frozenset(r for r in rows if r[x] >= s)


def shattered_set_size(rows, splits):
    def shattered(xs):
        choices = product(*(splits(x) for x in xs))
        return any(all(set(rows).intersection(*pattern) for pattern in product(*chosen)) for chosen in choices)

    return largest(lambda d: rows and any(map(shattered, combinations(contexts_of(rows), d))))


def fat_shattering_dimension(rows, alpha):
    return shattered_set_size(rows, lambda x: sides(rows, x, alpha))


def pseudo_dimension(rows):
    return shattered_set_size(rows, lambda x: strict_sides(rows, x))


def by_label(rows, x):
    return [frozenset(row for row in rows if row[x] == y) for y in {row[x] for row in rows}]


def label_pairs(rows, x):
    return combinations(by_label(rows, x), 2)


def shattered_tree_depth(rows, splits, is_leaf=bool):
    @cache
    def shatters(left, depth):
        if not left or not depth:
            return is_leaf(left)
        return any(
            shatters(first, depth - 1) and shatters(second, depth - 1)
            for x in contexts_of(left)
            for first, second in splits(left, x)
        )

    return largest(lambda depth: shatters(frozenset(rows), depth))


def littlestone_dimension(rows):
    return shattered_tree_depth(rows, label_pairs)


def sequential_fat_shattering_dimension(rows, alpha):
    return shattered_tree_depth(rows, lambda left, x: sides(left, x, alpha))


def star_littlestone_dimension(rows, scale):
    return shattered_tree_depth(rows, label_pairs, lambda left: star_number(left) > scale)


def randomized_littlestone_dimension(rows):
    """The value of the game in which the learner may randomise and the labels stay realizable."""

    @cache
    def value(left):
        splits = [parts for x in contexts_of(left) if len(parts := by_label(left, x)) > 1]
        return max((round_value("absolute", list(map(value, parts))) for parts in splits), default=Fraction(0))

    return value(frozenset(rows)) if rows else -1


def most_realized_paths(rows, horizon):
    """The largest number of paths of a tree of contexts that some hypothesis follows."""

    @cache
    def paths(left, depth):
        if not depth:
            return 1
        return max(sum(paths(part, depth - 1) for part in by_label(left, x)) for x in contexts_of(left))

    return paths(frozenset(rows), horizon)


def smallest_sequential_cover(rows, horizon):
    """The fewest binary functions of the contexts so far of which one follows each hypothesis on each design."""
    designs = list(product(contexts_of(rows), repeat=horizon))
    prefixes = sorted({xs[: t + 1] for xs in designs for t in range(horizon)})
    needed = frozenset((xs, ys) for xs in designs for ys in patterns(rows, xs))
    functions = (dict(zip(prefixes, labels)) for labels in product((0, 1), repeat=len(prefixes)))
    followed = {needed & {(xs, tuple(g[xs[: t + 1]] for t in range(horizon))) for xs in designs} for g in functions}
    uncovered = {needed}
    for size in count():
        if frozenset() in uncovered:
            return size
        uncovered = {left - some for left in uncovered for some in followed if min(left) in some}
