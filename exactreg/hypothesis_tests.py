"""The best tests, beside what Le Cam, Birgé and Fano say of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product

from flint import fmpq

from exactreg import bounds
from exactreg.engine.linear.programme import maximize, reserve_programme
from exactreg.errors import InvalidInput, brief
from exactreg.numbers.logarithms import sum_of_logarithms
from exactreg.numbers.reading import as_fmpq, as_fraction, read_count
from exactreg.numbers.result import Result
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_list, law_of, read_cell
from exactreg.problem.noise.gaps import between, read_sets
from exactreg.problem.noise.kernel import Polytope, require_one_length
from exactreg.problem.table_reading import RowsLike
from exactreg.resources import checkpoint


@dataclass(frozen=True, repr=False)
class BestTest(Result):
    """The best test between two sets of laws, from `best_test`.

    Attributes
    ----------
    value : Value
        The sum of its two worst-case error probabilities.
    witness : dict
        For each tuple of observations, the probability of deciding for the second set.
    sets : tuple
        The two sets, each as a tuple of the laws whose mixtures it holds.
    rounds : int
        The number of observations.

    Examples
    --------
    >>> test = xr.best_test([["4/5", "1/5"]], [["1/5", "4/5"]])
    >>> test.value, test.witness
    (Value(2/5), {(0,): Fraction(0, 1), (1,): Fraction(1, 1)})
    """

    value: Value
    witness: dict[tuple[int, ...], Fraction]
    sets: tuple[Polytope, Polytope]
    rounds: int

    def _affinity(self) -> Value:
        return (1 - between(*self.sets, "hellinger").value / 2) ** self.rounds

    @property
    def le_cam(self) -> Value:
        """Le Cam's lower bound 1 - sqrt(1 - a^2) on the value, for the Hellinger affinity a of all the rounds."""
        square = self._affinity() ** 2
        return square / (1 + (1 - square).sqrt())

    @property
    def le_cam_birge(self) -> Value:
        """Le Cam and Birgé's upper bound 2 a on the value, for the Hellinger affinity a of all the rounds."""
        return 2 * self._affinity()


def best_test(first: RowsLike, second: RowsLike, rounds: int = 1) -> BestTest:
    """The least sum of the two worst-case error probabilities of a test between two sets of laws.

    A set holds all mixtures of some laws. In each round the adversary picks a law of the true set, knowing the earlier
    observations, and one observation is drawn from it. With one round the value is 1 less the total variation between
    the sets.

    Parameters
    ----------
    first : list of laws
        Each is a list with the probability of each observation.
    second : list of laws
        On the same observations.
    rounds : int
        The number of observations.

    Returns
    -------
    BestTest
        The witness maps each tuple of observations to the probability of deciding for the second set. With a = (1 - H /
        2)^rounds, for the least squared Hellinger distance H between the sets, `le_cam` is the lower bound 1 - sqrt(1 -
        a^2), and `le_cam_birge` the upper bound 2 a.

    Raises
    ------
    InvalidInput
        If a set is empty, the laws differ in length, or there is no round.
    TooLarge
        If the linear programme does not fit the limits.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Lemma 10.9, Theorem 10.5 and equation (10.18).

    Examples
    --------
    >>> test = xr.best_test([[1, 0], ["4/5", "1/5"]], [["1/5", "4/5"], [0, 1]], rounds=3)
    >>> test.value, test.le_cam.decimal(3), test.le_cam_birge
    (Value(26/125), '0.141', Value(128/125))
    """
    sets, count = read_sets(first, second), read_count(rounds, "rounds", 1)
    size, one = len(sets[0][0]), fmpq(1)
    reserve_programme(2 * size ** min(count, 100) * (3 + sum(map(len, sets))), "use fewer rounds")
    # Histories are numbered as in a heap. The variables 2n and 2n + 1 bound the two errors from history n on.
    inner = (size**count - 1) // (size - 1)
    leaves = range(inner, inner + size**count)
    rows = []
    for node in range(inner):
        checkpoint("writing down the test", node, inner)
        for side, laws in enumerate(sets):
            for law in laws:
                mean = {2 * (size * node + 1 + z) + side: as_fmpq(p) for z, p in enumerate(law) if p}
                rows.append(mean | {2 * node + side: -one})
    sums = range(len(rows), len(rows) + len(leaves))
    upper = [fmpq()] * len(rows) + [one] * len(leaves)
    rows += [{2 * leaf: one, 2 * leaf + 1: one} for leaf in leaves]
    optimum = maximize([-one, -one] + [fmpq()] * (2 * leaves.stop - 2), rows, upper, set(sums))
    test = {seen: as_fraction(optimum.primal[2 * n]) for n, seen in zip(leaves, product(range(size), repeat=count))}
    return BestTest(Value(-optimum.value), test, sets, count)


@dataclass(frozen=True, repr=False)
class BestGuess(Result):
    """The best guess of a law from one observation, from `best_guess`.

    Attributes
    ----------
    value : Value
        The probability that it is wrong.
    witness : tuple of int
        For each observation, the position of the law that it names.

    Examples
    --------
    >>> guess = xr.best_guess([[1, 0], [0, 1]])
    >>> print(guess.value, guess.witness, guess.information)
    0 (0, 1) log(2)
    """

    value: Value
    witness: tuple[int, ...]
    _columns: list[tuple[Fraction, ...]]

    @cached_property
    def information(self) -> Value:
        """The mutual information between the law and the observation, in nats."""
        # As H(observation) - H(observation | law), whose logarithms are of far fewer numbers than one sum's would be.
        count = len(self._columns[0])
        masses = [Fraction(sum(column), count) for column in self._columns]
        chances = Counter(p for column in self._columns for p in column if p)
        given = ((p, p * Fraction(times, count)) for p, times in chances.items())
        return sum_of_logarithms([*given, *((mass, -mass) for mass in masses if mass)])

    @property
    def fano(self) -> Value:
        """Fano's lower bound on the value."""
        bits = self.information / Value(2).log()
        return bounds.from_name("fano_uniform_error").evaluate(K=len(self._columns[0]), I=bits)


def best_guess(laws: Collection[object]) -> BestGuess:
    """The least probability of naming the wrong law from one observation, when each of K is equally likely to be true.

    It is 1 - S / K, where S adds up, over the observations, the largest probability that a law gives to each.

    Parameters
    ----------
    laws : list of laws
        Each is a list with the probability of each observation.

    Returns
    -------
    BestGuess
        The witness has the guess for each observation. `information` is the mutual information between the law and the
        observation, in nats, and `fano` is Fano's lower bound on the value.

    Raises
    ------
    InvalidInput
        If there are fewer than two laws, or they differ in length.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (2.5).

    Examples
    --------
    >>> guess = xr.best_guess([["1/2", "1/2"]] * 4)
    >>> guess.value, guess.fano.decimal(3)
    (Value(3/4), '0.5')
    """
    if not is_list(laws) or len(laws) < 2:
        raise InvalidInput(f"a guess needs a list of two laws or more, not {brief(laws)}")
    rows = [law_of(read_cell(law, f"law {place}")) for place, law in enumerate(laws)]
    require_one_length(rows, "the laws")
    count, columns = len(rows), list(zip(*rows))
    guesses = tuple(column.index(max(column)) for column in columns)
    return BestGuess(Value(1 - sum(map(max, columns)) / count), guesses, columns)
