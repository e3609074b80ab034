"""verify: a claim against the truth."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from exactreg.claims.cases import Case, in_short
from exactreg.claims.claim import Claim, Invariance
from exactreg.claims.constants import Constant, Extreme
from exactreg.claims.forms import TOO_MANY_FOR_FUNCTIONS
from exactreg.claims.search import RandomSearch
from exactreg.claims.tally import PROBLEMS, Tally, tally_job
from exactreg.claims.unknown import Impossible, tightest
from exactreg.errors import InvalidInput, Undecided
from exactreg.problem.classes import cube
from exactreg.problem.design import DesignLike
from exactreg.problem.files.storage import FilePath
from exactreg.problem.losses import LossLike
from exactreg.problem.noise.kernel import KernelLike
from exactreg.problem.processes.kinds import ProcessLike
from exactreg.quantities.quantity import OwnQuantity
from exactreg.studies.runner import run
from exactreg.studies.study import ClassesLike, Study, ValuesLike, Varying

MAX_FAILURES = 10**5  # each holds its class
_SAMPLED = "; no renaming that was tried changed your function, and invariant=False would try them all"


@dataclass(frozen=True, repr=False)
class Verification:
    """The verdict of `verify`. It is true only if the claim holds.

    An instance is a class with a horizon, and with a value for each parameter.

    Attributes
    ----------
    claim : str
        The claim, as text.
    holds : bool or None
        True if every instance that meets the condition was proved and there was one, False if there is a
        counterexample, and otherwise None.
    checked, outside : int
        How many instances were decided, and how many do not meet the condition.
    counterexample : Case or None
        The smallest instance on which the claim fails.
    failures : tuple of Case
        One for each instance on which it fails. Of a very long sweep, only a part is listed.
    failed : int
        How many such instances there are.
    tightest : Case or None
        The instance on which the ratio of the sides is least favourable.
    constants : tuple of Constant
        One for each inequality, the tightest first; or the ends of the range of the unknown.
    unknown : str or None
        The name that was solved for.
    undecided, undefined, too_large : tuple of Case
        The instances that were not settled, each with its reason. At most 1000 of each kind are listed.
    unsettled : mapping
        How many there are of each of those three kinds.
    rates : tuple of str
        The bounds in the claim that are known only up to a constant, so that no instance can refute them.
    sampled : int
        The classes of `all_binary` that were judged on a sample of their renamings, none of which changed a function
        of yours.

    Examples
    --------
    >>> result = xr.verify("ldim <= vc", classes="thresholds:1..4")
    >>> result.holds, result.checked, result.failed, result.counterexample.describe()
    (False, 4, 2, 'thresholds(3)')
    """

    claim: str
    holds: bool | None
    checked: int
    outside: int
    counterexample: Case | None
    tightest: Case | None
    constants: tuple[Constant, ...]
    undecided: tuple[Case, ...]
    undefined: tuple[Case, ...]
    too_large: tuple[Case, ...]
    unsettled: Mapping[str, int]
    rates: tuple[str, ...]
    failures: tuple[Case, ...]
    failed: int
    unknown: str | None
    sampled: int
    _question: tuple[Claim, Study] | None = field(default=None, compare=False)  # if there is a counterexample

    @property
    def best_constant(self) -> Constant | None:
        """The tightest of `constants`, or None if there is none."""
        return self.constants[0] if self.constants else None

    def __bool__(self) -> bool:
        return self.holds is True

    def failures_in_short(self) -> list[str]:
        """A line for each class and choice of the parameters, with the horizons at which the claim fails.

        Returns
        -------
        list of str

        Examples
        --------
        >>> len(xr.verify("T <= 1", classes="cube:1", horizons=[1, 2, 3]).failures_in_short())
        1
        """
        return in_short(self.failures)

    def write_certificate(self, path: FilePath) -> str:
        """Save the counterexample with proofs of both sides of the `regret`, `ldim` and `vc` in the claim.

        The checker evaluates the comparison and the condition itself, in exact intervals. The value of any other
        quantity, bound or function is written down as assumed.

        Parameters
        ----------
        path : path
            Of a JSON file, for `check_certificate`.

        Returns
        -------
        str
            What the checker says of the file. The last line tells what is proved of the claim, and what is assumed.

        Raises
        ------
        InvalidInput
            If there is no counterexample with a finite class, or the claim has an unknown or a side in Python.

        Examples
        --------
        >>> result = xr.verify("ldim <= vc", classes="thresholds:3")
        >>> result.write_certificate("false.json").splitlines()[-1]
        'proved: "ldim <= vc" is false for the class named "thresholds(3)" (4 hypotheses, 3 contexts)'
        """
        from exactreg.claims.certificate import write_counterexample  # few verifications need the writers

        if self.counterexample is None or self._question is None:
            raise InvalidInput("only a claim with a counterexample has a certificate")
        return write_counterexample(*self._question, self.counterexample, path)

    def summary(self) -> str:
        """The verdict, in words.

        Returns
        -------
        str

        Examples
        --------
        >>> print(xr.verify("vc <= ldim", classes="all_binary:2").summary())
        holds on all 5 instances
        """
        if self.holds is False:
            return f"false{f' for every {self.unknown}' * bool(self.unknown)} ({self.checked} instances checked)"
        if self.holds:
            needs = self.unknown and " and ".join(end.condition(self.unknown) for end in self.constants)
            return (
                f"holds on all {self.checked} instances"
                + (f" if {needs}" if needs else "")
                + _SAMPLED * bool(self.sampled)
            )
        if self.rates:
            return f"not checkable: {self.rates[0]} is only a rate, which no finite instance proves or refutes"
        open_ones = [f"{count} {kind.replace('_', ' ')}" for kind, count in self.unsettled.items() if count]
        why = f" ({self.undefined[0].reason})" if self.undefined and not self.checked else ""
        why += f" ({TOO_MANY_FOR_FUNCTIONS})" * any(case.reason == TOO_MANY_FOR_FUNCTIONS for case in self.too_large)
        return (
            f"not settled: {self.checked} proved, " + (", ".join(open_ones) or "since none meets the condition") + why
        )

    def __repr__(self) -> str:
        shown = self.counterexample or self.tightest
        case = (
            f"; {'smallest counterexample' if self.counterexample else 'tightest'}: {shown.describe()}" if shown else ""
        )
        moving = "; the best constant is still moving" * any(constant.is_moving for constant in self.constants)
        moving += "; the best constant is only enclosed" * any(constant.is_from_ends for constant in self.constants)
        return f"<{self.claim}: {self.summary()}{case}{moving}>"


def verify(
    claim: str | tuple[object, str, object],
    *,
    classes: ClassesLike | RandomSearch | None = None,
    horizons: ValuesLike | None = None,
    loss: LossLike | None = None,
    where: str | OwnQuantity | None = None,
    unknown: str | None = None,
    exact: bool = False,
    parameters: Mapping[str, ValuesLike] | None = None,
    quantities: Mapping[str, OwnQuantity] | None = None,
    invariant: Invariance = None,
    design: DesignLike | Varying | None = None,
    process: ProcessLike | Varying | None = None,
    kernel: KernelLike | Varying | None = None,
    cache: bool = True,
    cluster: str | None = None,
) -> Verification:
    """Prove or refute a claim on every instance that meets a condition.

    An instance is a class with a horizon, and with a value for each parameter. Nothing is said about other instances.

    Parameters
    ----------
    claim : str or tuple
        A comparison of formulas, such as "vc <= ldim <= log2(size)", or a tuple (side, relation, side) whose sides may
        also be functions of the class and the horizon.
    classes : class, str, list, mapping or RandomSearch, optional
        Classes, families, files or catalogue entries such as "all_binary:3". A mapping names them.
    horizons : list of int or str, optional
        The values of T, such as `range(1, 9)` or "1..8".
    loss : str or Loss, optional
        For the quantities that need a loss.
    where : str or callable, optional
        The condition, such as "T >= ldim", or a function of the class and the horizon.
    unknown : str, optional
        The name of a number in the claim whose best value is wanted. The claim then holds if one value of it serves for
        all instances.
    exact : bool, default False
        Whether to compute every regret, as is also done for an `unknown`. Otherwise, where `regret` takes more than a
        moment, an inequality is decided from its proved ends if they suffice, and the best constant may be only an
        enclosure.
    parameters : mapping, optional
        The values of each further name in the formulas. Every combination is tried.
    quantities : mapping, optional
        Names, for use in formulas, of your own functions of the class and the horizon.
    invariant : bool or list of {"rows", "contexts", "labels"}, optional
        The renamings of a class that change none of your own functions; True for all three kinds. A class of
        `all_binary` stands for all its renamings, so the claim is tried on those of every other kind. By default
        your functions are called on a sample of the renamings, and on all of them if that changes a value.
    design : sequence, mapping, str or callable, optional
        The contexts, for the quantities that fix them in advance.
    process : Process, str or callable, optional
        The law of the contexts, for the quantities that draw them.
    kernel : Kernel, str or callable, optional
        The noise on the labels. This, `design`, `process` and `classes` may be functions of T and the parameters.
    cache : bool, default True
        Whether to keep results on disk, and to use those that were kept.
    cluster : str, optional
        The address of a dask scheduler, whose workers then do the work.

    Returns
    -------
    Verification
        `holds` is True only if every instance that meets the condition was proved and there was one, False if there is
        a `counterexample`, and otherwise None. `failures` lists the instances on which the claim fails, and
        `best_constant` is the best factor for its right side on the instances tried.

    Raises
    ------
    InvalidInput
        If a formula is malformed, has an unknown name, or needs something that is not given.

    Examples
    --------
    >>> result = xr.verify("regret >= sqrt(ldim*T/4)", classes="all_binary:2", horizons=range(1, 5), loss="absolute")
    >>> result.holds, result.counterexample.horizon, result.counterexample.left
    (False, 2, Value(1/2))
    """
    study = Study(classes, horizons, parameters, loss, design, process, kernel, quantities=quantities)
    return verify_study(Claim.read(claim, where, unknown, exact, invariant), study, cache=cache, cluster=cluster)


def verify_study(claim: Claim, study: Study, *, cache: bool, cluster: str | None) -> Verification:
    if isinstance(study.classes, RandomSearch):
        if isinstance(study.design, str):
            raise InvalidInput("a random search changes the contexts, so it takes no design by name")
        (job,) = replace(study, classes=cube(1)).jobs(claim.sides(), claim.unknown)
        return _conclude(study.classes.run(claim, job.points), study)
    total, jobs = Tally(claim), study.jobs(claim.sides(), claim.unknown)
    share = min(1, MAX_FAILURES / sum(len(job.classes) * len(job.points) for job in jobs))
    for tally in run(partial(tally_job, claim, share), jobs, cache=cache, cluster=cluster):
        total.absorb(tally)
    return _conclude(total, study)


def _conclude(tally: Tally, study: Study) -> Verification:
    claim, rates = tally.claim, tuple(tally.claim.rates())

    def slack(extreme: Extreme) -> float:
        ratio, direction = extreme.demand.rough, extreme.limit.direction
        if claim.unknown:  # the lower end first, unless it is only the c >= 0 that sqrt(c) or 1/c asks for
            return (ratio == 0) + direction / 4
        return ratio if direction > 0 else 1 / ratio if ratio > 0 else float("inf")

    constants = tuple(extreme.constant() for extreme in sorted(tally.extremes.values(), key=slack))
    counterexample, counts = tally.counterexample, dict(tally.counts)
    if claim.unknown and counterexample is None:
        try:
            tightest([extreme.limit for extreme in tally.extremes.values()])
        except Impossible:
            counterexample = _conflict(claim.unknown, *constants)
        except Undecided as error:
            counts["undecided"] += 1
            tally.listed["undecided"].append(replace(constants[0].instance, reason=str(error)))
    counterexample = None if rates else counterexample
    settled = tally.checked and not any(counts.values()) and not rates
    undecided, undefined, too_large = (tuple(tally.listed[problem]) for problem in PROBLEMS)
    return Verification(
        str(claim),
        False if counterexample else True if settled else None,
        tally.checked,
        tally.outside,
        counterexample,
        constants[0].instance if constants else tally.closest,
        constants,
        undecided,
        undefined,
        too_large,
        counts,
        rates,
        () if rates else tuple(tally.failures),
        0 if rates else tally.failed,
        claim.unknown,
        tally.sampled,
        _question=(claim, replace(study, classes=None)) if counterexample else None,
    )


def _conflict(unknown: str, one: Constant, other: Constant) -> Case:
    needs = (f"{end.instance.describe()} needs {unknown} {end.relation} {end.value}" for end in (one, other))
    return replace(one.instance, reason=", but ".join(needs))
