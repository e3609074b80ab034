"""What every infinite class has in common."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sized
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from exactreg.engine.sums.types import compositions
from exactreg.errors import InvalidInput, TooLarge, Undefined, brief
from exactreg.families import codes
from exactreg.families.nml import FRESH, Nml, Rounds, Runs, Tally, rounds_of, with_round
from exactreg.families.precision import largest_of, logarithm_of
from exactreg.families.results import FamilyBounds, Regrets, Witnessed
from exactreg.families.samples import History, LengthOrDesign, SampleReader
from exactreg.families.sequential import SequentialLearner
from exactreg.games.solution import Known, Later, Solution
from exactreg.numbers.precision import DEFAULT_DIGITS, optional_digits, read_digits
from exactreg.numbers.reading import NumberLike, read_count, read_number
from exactreg.numbers.value import Value
from exactreg.problem.contexts import Context
from exactreg.problem.design import DesignLike
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.wording import counted
from exactreg.resources import checkpoint, reserve

if TYPE_CHECKING:
    from sympy import Expr

_ARRAY_DIGITS = 14
MAX_DESIGNS = 10**5
_OF_TABLES = ("contexts", "rows", "codes", "palette", "is_deterministic", "is_binary", "is_rational", "is_partial")


class _NotFinite(InvalidInput, AttributeError):
    """A family was asked for what only a finite class has."""


class Family(SampleReader):
    """An infinite class of laws of the labels, such as all coins, under log loss.

    The functions of `xr.families` make one. A family without contexts has no `contexts`, and ignores any that it is
    given.

    Examples
    --------
    >>> xr.families.bernoulli()
    <Family bernoulli(): infinite, no contexts, 2 labels>
    """

    ignores_order = True
    has_free_rows = False  # each context or state may have any law, whatever the others have
    default_digits = DEFAULT_DIGITS

    # What each family defines

    @abstractmethod
    def _completions(self, seen: Tally, rounds: Rounds, digits: int | None) -> Value:
        """The sum, over all labels of the rounds to come, of the best likelihood of those and the rounds seen."""

    @abstractmethod
    def _identity(self) -> tuple[Hashable, ...]:
        """The parameters."""

    @abstractmethod
    def _cover(self, alpha: Fraction, contexts: int | None) -> FiniteClass:
        """Members, one of which is within alpha of any given member on every context and label."""

    @abstractmethod
    def asymptotic(self) -> Expr:
        """The known expansion of the fixed-design regret for many rounds.

        Some families take options, such as `order` or `design`. The manual's page on families gives those, and the
        error of each expansion.

        Returns
        -------
        sympy.Expr
            In the symbol n, the number of rounds.

        Examples
        --------
        >>> xr.families.band("1/4").asymptotic()
        n*log(3/2)
        """

    def factorized_regret(self, visits: Rounds, digits: int | None) -> Value:
        if self.has_contexts:
            raise InvalidInput(f"the contexts of {self.title} share a parameter, so its NML code has no factors")
        return self.regret_on(visits, digits)

    def regret_on(self, rounds: Rounds, digits: int | None) -> Value:
        return logarithm_of(lambda wanted: self._completions((), rounds, wanted), digits, self.default_digits)

    def next_weights(self, seen: Tally, row: int, later: Rounds, digits: int | None) -> list[Value]:
        return [self._completions(with_round(seen, row, y), later, digits) for y in range(self.labels)]

    def log_best_likelihood_of(self, seen: Tally, digits: int | None) -> Value:
        if (best := self._completions(seen, {}, digits)).fmpq == 0:
            raise Undefined(f"{self.title} gives this sequence probability 0, so it has no code")
        return best.log()

    def _designs(self, horizon: int) -> Iterable[Rounds]:
        """Designs among which the worst is."""
        parts = compositions(horizon, len(self.contexts))
        return ({position: count for position, count in enumerate(part) if count} for part in parts)

    def _quick_bounds(self, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Bounds on many regrets at once, however wide."""
        return np.zeros(len(lengths)), np.full(len(lengths), np.inf)

    # Sums and regrets

    def best_likelihood(self, history: History, *, digits: int | None = None) -> Value:
        """The supremum, over the family, of the probability of some labels at their contexts.

        Parameters
        ----------
        history : iterable of (context, label)
            The rounds.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Value

        Raises
        ------
        InvalidInput
            If a context or a label is not one of the family's.

        Examples
        --------
        >>> print(xr.families.bernoulli().best_likelihood([(None, 1), (None, 0), (None, 1)]))
        4/27
        """
        return self.best_likelihood_of(self.statistic(history), optional_digits(digits))

    def best_likelihood_of(self, statistic: Tally, digits: int | None) -> Value:
        return self._completions(statistic, {}, digits)

    def nml(self, n: LengthOrDesign, *, digits: int | None = None) -> Nml:
        """Normalised maximum likelihood (NML), which gives a label sequence its best likelihood over the Shtarkov sum.

        It is the minimax learner, and has the same regret on every sequence that some member allows.

        Parameters
        ----------
        n : int or design
            A length or, if the family has contexts, a sequence of them or a mapping from them to counts.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Learner
            For just those rounds. A prediction is a fraction where it is rational, and otherwise a `Value`.

        Raises
        ------
        InvalidInput
            If the family needs a design and gets a length.

        References
        ----------
        Wu, Grama and Szpankowski (2025), Theorem 4.3.

        Examples
        --------
        >>> print(xr.families.bernoulli().nml(3).after(None, 1).predict(None))
        31/39
        """
        return Nml(self, self.runs(n), optional_digits(digits))

    def _named(self, runs: Runs) -> tuple[tuple[Context, int], ...] | None:
        """The runs with their contexts; None if a length says all."""
        if hasattr(self, "contexts"):
            return tuple((self.contexts[position], count) for position, count in runs)
        return runs if self.has_contexts and FRESH not in dict(runs) else None

    def _solution(self, value: Value, learner: Nml, is_sum: bool = False) -> Solution:
        """Its design is in runs (context, length), since it may have far too many rounds to list."""
        again = self.shtarkov_sum if is_sum else self.fixed_design_regret
        shorter = None if self.has_contexts else partial(again, digits=learner.digits)
        return Solution(
            value=value,
            horizon=sum(count for _, count in learner.runs),
            method="types",
            design=self._named(learner.runs),
            is_sum=is_sum,
            later=Later(shorter=shorter, learner=Known(learner), witness=Known(learner)),
        )

    def shtarkov_sum(self, n: LengthOrDesign, *, digits: int | None = None) -> Solution:
        """The sum, over all label sequences, of the best likelihood that a member of the family gives to each.

        Parameters
        ----------
        n : int or design
            A length or, if the family has contexts, a sequence of them or a mapping from them to counts.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Solution
            The witness is the learner `nml`.

        Raises
        ------
        InvalidInput
            If the family needs a design and gets a length.
        TooLarge
            If the work does not fit the limits.

        References
        ----------
        Wu, Grama and Szpankowski (2025), equation (4.10).

        Examples
        --------
        >>> print(xr.families.bernoulli().shtarkov_sum(5).value)
        2194/625
        """
        learner = self.nml(n, digits=digits)
        return self._solution(self._completions((), rounds_of(learner.runs), learner.digits), learner, is_sum=True)

    def fixed_design_regret(self, n: LengthOrDesign, *, digits: int | None = None) -> Solution:
        """The minimax regret under log loss when the contexts are known in advance: the logarithm of the Shtarkov sum.

        Parameters
        ----------
        n : int or design
            A length or, if the family has contexts, a sequence of them or a mapping from them to counts.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Solution
            Its value is in nats, and the witness is the learner `nml`.

        Raises
        ------
        InvalidInput
            If the family needs a design and gets a length.
        TooLarge
            If the work does not fit the limits.

        References
        ----------
        Wu, Grama and Szpankowski (2025), Theorem 4.3.

        Examples
        --------
        >>> xr.families.multinomial(10**4).fixed_design_regret(10**6, digits=20).value.decimal(20)
        '28356.426207006094020'
        """
        learner = self.nml(n, digits=digits)
        return self._solution(self.regret_on(rounds_of(learner.runs), learner.digits), learner)

    def regret(self, n: LengthOrDesign, *, digits: int | None = None) -> Solution:
        """The sequential minimax regret of a family without contexts, which is its fixed-design regret.

        Parameters
        ----------
        n : int
            The number of rounds.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Solution
            As from `fixed_design_regret`.

        Raises
        ------
        InvalidInput
            If the family has contexts; see `regret_bounds`.
        TooLarge
            If the work does not fit the limits.

        References
        ----------
        Wu, Grama and Szpankowski (2025), Theorem 4.3.

        Examples
        --------
        >>> print(xr.families.markov(2).regret(3).value)
        log(112/27)
        """
        if self.has_contexts:
            raise InvalidInput(
                f"{self.title} has contexts, so its sequential regret is not its fixed-design regret, and is not "
                "computed. Ask for fixed_design_regret or worst_design_regret, which are lower bounds, or for "
                "regret_bounds(horizon, alpha), which encloses the sequential regret through discretize(alpha)"
            )
        return self.fixed_design_regret(n, digits=digits)

    def worst_design_regret(self, horizon: int, *, digits: int | None = None) -> Solution:
        """The largest fixed-design regret over all sequences of T contexts.

        Parameters
        ----------
        horizon : int
            The number T of rounds.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Solution
            Its `design`, in pairs (context, number of rounds), attains the value to the digits given.

        Raises
        ------
        TooLarge
            If there are over 100,000 designs to try, or the work does not fit the limits.

        References
        ----------
        Wu, Grama and Szpankowski (2025), equation (1.2).

        Examples
        --------
        >>> result = xr.families.conditional(2, contexts=2).worst_design_regret(4)
        >>> print(result.value, result.design)
        log(25/4) ((0, 2), (1, 2))
        """
        if (rounds := read_count(horizon, "the horizon")) == 0 or not self.has_contexts:
            return self.fixed_design_regret(rounds, digits=digits)
        if len(designs := list(islice(self._designs(rounds), MAX_DESIGNS + 1))) > MAX_DESIGNS:
            raise TooLarge(f"{self.title} has more than the limit of {MAX_DESIGNS} designs of {rounds} rounds")
        results: list[Solution] = []
        for design in designs:
            checkpoint("trying the designs", len(results), len(designs))
            results.append(self.fixed_design_regret(design, digits=digits))
        best = max(results, key=lambda result: float(result.value))
        later = best.later._replace(shorter=partial(self.worst_design_regret, digits=digits))
        return replace(best, value=largest_of([result.value for result in results], digits), later=later)

    def fixed_design_regrets(self, lengths: Iterable[int], *, digits: int = 12) -> Regrets:
        """The fixed-design regrets at many lengths at once.

        Parameters
        ----------
        lengths : iterable of int
            The numbers of rounds.
        digits : int
            Of the bounds; at most 14.

        Returns
        -------
        Regrets
            With arrays `low` and `high` of proved bounds. `numpy.asarray` gives their midpoints, and an index a
            `Value`.

        Raises
        ------
        InvalidInput
            For more digits, or if the family needs a design and not a length.
        TooLarge
            If the work does not fit the limits.

        Examples
        --------
        >>> regrets = xr.families.multinomial(10).fixed_design_regrets(range(1, 1001))
        >>> regrets[9].decimal(12), bool((regrets.high - regrets.low).max() < 1e-12)
        ('7.59529653117', True)
        """
        if (digits := read_digits(digits)) > _ARRAY_DIGITS:
            raise InvalidInput(f"an array holds at most {_ARRAY_DIGITS} digits; ask fixed_design_regret for more")
        if isinstance(lengths, str | Mapping) or not np.iterable(lengths):
            raise InvalidInput(f"lengths are a sequence such as range(1, 100), not {brief(lengths)}")
        reserve(200 * len(lengths) if isinstance(lengths, Sized) else 0, "the array of regrets")
        sizes = [read_count(n, "a length") for n in (lengths.tolist() if hasattr(lengths, "tolist") else lengths)]
        array = np.array(sizes, np.int64 if max(sizes, default=0) < 2**63 else object)
        low, high = self._quick_bounds(array)
        for place in np.flatnonzero(~((high - low) * 10.0 ** (digits + 1) <= low)).tolist():
            checkpoint("computing the regrets", place, len(sizes))
            below, above = self.fixed_design_regret(sizes[place], digits=digits).value.bounds(digits + 3)
            low[place], high[place] = np.nextafter([float(below), float(above)], [0, np.inf]) if above else (0, 0)
        return Regrets(self, array, low, high, digits)

    # Codes

    def sequential_learner(self, constant: Fraction | None, digits: int | None = None) -> SequentialLearner:
        """The learner that `learners.snml` gives or, with a constant, `learners.laplace` and its like.

        Parameters
        ----------
        constant : Fraction or None
            What is added to the count of each label. None stands for sequential NML.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Learner
            It needs no horizon.

        Examples
        --------
        >>> xr.families.bernoulli().sequential_learner(None).after(None, 1).predict(None)
        Fraction(4, 5)
        """
        return SequentialLearner(self, constant, digits)

    def code_length(
        self,
        sequence: Iterable[int] | None = None,
        design: DesignLike | None = None,
        *,
        counts: Iterable[object] | None = None,
        code: str = "nml",
        digits: int | None = None,
    ) -> Witnessed[tuple[Value, Value]]:
        """Minus the logarithm of the probability that a code gives to a sequence, in nats.

        Parameters
        ----------
        sequence, design : optional
            The labels and, if the family has contexts, the design.
        counts : optional
            In place of those: how often each label came, by context or state. They stand for any one such sequence.
        code : {"nml", "factorized_nml", "krichevsky_trofimov", "laplace", "snml"}
            Factorized NML adds up the NML code lengths of the labels that follow each state of a Markov chain. The
            others are the learners of those names, with counts for each context or state.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        Witnessed
            The witness is the pair of the value's parts: the best member's code length, and the regret.

        Raises
        ------
        InvalidInput
            For "snml" with counts, since it depends on the order; for "factorized_nml" if contexts share a parameter.
        Undefined
            If every member gives the sequence probability 0.

        References
        ----------
        Wu, Grama and Szpankowski (2025), Section 1.1.

        T. Silander, T. Roos, P. Kontkanen and P. Myllymäki, "Factorized normalized maximum likelihood criterion
        for learning Bayesian network structures", 4th European Workshop on Probabilistic Graphical Models, 2008.

        Examples
        --------
        >>> f = xr.families.multinomial(3)
        >>> print(f.code_length([0, 2, 2]), f.code_length(counts=[1, 0, 2]), f.code_length([0, 2, 2], code="laplace"))
        log(159/4) log(159/4) log(30)
        """
        return codes.code_length(self, sequence, design, counts, code, digits)

    # Finite subclasses

    def discretize(self, alpha: NumberLike, contexts: int | None = None) -> FiniteClass:
        """A finite subclass that is an alpha-cover: it has a member within alpha of each, on every context and label.

        Parameters
        ----------
        alpha : number
            Above 0 and at most 1.
        contexts : int, optional
            How many to take, where the family has no list of contexts, as the norm ball.

        Returns
        -------
        FiniteClass

        Raises
        ------
        InvalidInput
            If alpha is out of range; for a chain, a family with one label, or logistic regression without a radius.
        TooLarge
            If the subclass does not fit the limits.

        Examples
        --------
        >>> [str(row[0]) for row in xr.families.bernoulli().discretize("1/8").rows]
        ['0', '1/4', '1/2', '3/4', '1']
        """
        if not 0 < (scale := read_number(alpha, "alpha")) <= 1:
            raise InvalidInput(f"alpha must be above 0 and at most 1, not {brief(alpha)}")
        if self.labels == 1:
            raise InvalidInput(f"{self.title} has one label, and a finite class needs two; its regret is 0")
        cover = self._cover(scale, contexts)
        cover.title = f"{self.title} at scale {scale}"
        return cover

    def covering_bound(self, horizon: int, alpha: NumberLike, contexts: int | None = None) -> Witnessed[FiniteClass]:
        """The bound T log(1 + m alpha) + log K on the sequential regret, for m labels and an alpha-cover of size K.

        Parameters
        ----------
        horizon : int
            The number T of rounds.
        alpha : number
            The scale of the cover, as for `discretize`.
        contexts : int, optional
            As for `discretize`. The cover has every context that an adversary can show in T rounds, even if this asks
            for fewer.

        Returns
        -------
        Witnessed
            The witness is the cover.

        Raises
        ------
        InvalidInput
            If `discretize` refuses the family or alpha.
        TooLarge
            If the cover does not fit the limits.

        References
        ----------
        Wu, Grama and Szpankowski (2025), Theorem 5.3, whose proof is the same for m labels as for two.

        Examples
        --------
        >>> print(xr.families.bernoulli().covering_bound(4, "1/8").value)
        4*log(5/4) + log(5)
        """
        rounds = read_count(horizon, "the horizon")
        cover = self._subclass_for(rounds, alpha, self._contexts_to_cover(rounds, contexts))
        return Witnessed(rounds * Value(1 + self.labels * read_number(alpha)).log() + Value(len(cover)).log(), cover)

    def _contexts_to_cover(self, horizon: int, asked: int | None) -> int | None:
        return asked

    def _subclass_for(self, horizon: int, alpha: NumberLike, contexts: int | None) -> FiniteClass:
        return self.discretize(alpha, contexts)

    def regret_bounds(
        self, horizon: int, alpha: NumberLike, contexts: int | None = None, *, digits: int | None = None
    ) -> FamilyBounds:
        """Proved bounds on the sequential regret: that of `discretize(alpha)` below, and `covering_bound` above.

        Parameters
        ----------
        horizon : int
            The number T of rounds.
        alpha : number
            The scale of the cover, as for `discretize`.
        contexts : int, optional
            Fewer make the lower bound quicker and weaker. The upper bound is always for the whole family.
        digits : int, optional
            An enclosure of so many digits is enough.

        Returns
        -------
        FamilyBounds
            With `lower`, `upper`, their enclosure as `value`, and the subclass behind the lower bound as `witness`.

        Raises
        ------
        InvalidInput
            If `discretize` refuses the family or alpha.
        TooLarge
            If the work does not fit the limits.

        References
        ----------
        Wu, Grama and Szpankowski (2025), Theorem 5.3.

        Examples
        --------
        >>> bounds = xr.families.conditional(2, contexts=2).regret_bounds(3, "1/4")
        >>> bounds.lower.decimal(4), bounds.upper.decimal(4)
        ('1.609', '3.414')
        """
        from exactreg.games.catalogue.regret import solved_regret

        upper = self.covering_bound(rounds := read_count(horizon, "the horizon"), alpha, contexts)
        subclass = upper.witness if contexts is None else self._subclass_for(rounds, alpha, contexts)
        lower = solved_regret(subclass, rounds, loss="log", digits=digits)
        return FamilyBounds(lower.value, upper.value, subclass)

    # As an object

    def describe(self) -> str:
        """The numbers of contexts and labels, in words.

        Returns
        -------
        str

        Examples
        --------
        >>> xr.families.conditional(3, 2).describe()
        'infinite, 2 contexts, 3 labels'
        """
        count = len(getattr(self, "contexts", ()))
        contexts = counted(count, "context") if count else "infinitely many contexts"
        return f"infinite, {contexts if self.has_contexts else 'no contexts'}, {counted(self.labels, 'label')}"

    def __getattr__(self, name: str) -> Any:
        if name == "contexts" and self.has_contexts:
            raise _NotFinite(f"{self.title} has infinitely many contexts; make it with contexts= to have so many")
        if name in _OF_TABLES:
            raise _NotFinite(f"this needs a finite class, and {self.title} is infinite; see discretize(alpha)")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}", name=name, obj=self)

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in sorted(vars(self).items()) if name != "_positions"}

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self._identity() == other._identity())

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"<Family {self.title}: {self.describe()}>"


def reserve_cover(members: int, cells: int) -> None:
    reserve(members * (300 + 120 * cells), "the cover", "take a larger alpha")
