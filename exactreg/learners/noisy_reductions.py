"""Learners under noise that estimate the law of the observation, and predict the label whose law is nearest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from exactreg.errors import InvalidInput
from exactreg.learners.weights import ExponentialWeights, bayes, ewa
from exactreg.numbers.value import Value
from exactreg.problem.cells import Cell, cell_of, law_of, vertex
from exactreg.problem.contexts import Context
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.learner import Learner
from exactreg.problem.noise.catalogue import read_kernel
from exactreg.problem.noise.gaps import between
from exactreg.problem.noise.kernel import Channel, KernelLike, Law, Round, replaced, require_true_labels

Rule = Callable[[ExponentialWeights, int, Sequence[Law]], int]


@dataclass(frozen=True, repr=False)
class Reduction(Learner):
    """Of labels that are equally near, it predicts the least."""

    estimator: ExponentialWeights
    laws: tuple[tuple[Law, ...], ...] = field(hash=False)  # by context, the law that stands for each label
    rule: Rule

    def predict(self, context: Context) -> Cell:
        x = self.estimator.hypotheses.position(context)
        return vertex(self.rule(self.estimator, x, self.laws[x]), len(self.laws[x]))

    def after(self, context: Context, label: int) -> Reduction:
        return replace(self, estimator=self.estimator.after(context, label))

    def __repr__(self) -> str:
        return f"<reduction to {self.estimator}>"


def l2_reduction(hypotheses: FiniteClass, kernel: KernelLike) -> Reduction:
    """Learns two labels from noisy ones, by estimating the law of the observation in Euclidean distance.

    At each context, the two labels stand for the pair of their laws that are nearest to each other. Exponential weights
    under Brier loss average the laws of the hypotheses' labels, and it predicts the label whose law is nearer to that
    average; in a tie, 0.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of the labels 0 and 1.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".

    Returns
    -------
    Learner
        It sees observations, and predicts true labels.

    Raises
    ------
    InvalidInput
        If the class is not binary, or the kernel does not fit it.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (10.6) and Theorem 10.1.

    Examples
    --------
    >>> xr.learners.l2_reduction(xr.classes.cube(1), xr.noise.massart("1/4")).after(0, 1).predict(0)
    Fraction(1, 1)
    """
    channels = _channels(hypotheses, kernel)
    if hypotheses.labels != 2:
        raise InvalidInput(f"the L2 reduction needs two true labels, not {hypotheses.labels}; use pairwise_testing")
    laws = tuple(between(zero, one, "l2").witness for zero, one in channels)
    return Reduction(ewa(_class_of(hypotheses, laws), loss="brier"), laws, _nearest_in_l2)


def log_loss_reduction(hypotheses: FiniteClass, kernel: KernelLike) -> Reduction:
    """Learns from noisy labels by estimating the law of the observation with Bayes, over the hypotheses' noisy laws.

    Under randomised response or Massart noise these are the noisiest laws, and it predicts the likeliest observation.
    If each label has one law, it predicts the label whose law is nearest to the estimate in Hellinger distance. Ties go
    to the lowest label.

    Parameters
    ----------
    hypotheses : FiniteClass
        A table of labels.
    kernel : Kernel or str
        The laws that an observation may have for each true label: one of `xr.noise`, or text such as "massart:1/5".

    Returns
    -------
    Learner
        It sees observations, and predicts true labels.

    Raises
    ------
    InvalidInput
        If the class holds probabilities, or the kernel does not fit it or is of neither kind.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Theorems 10.12 and 10.15.

    Examples
    --------
    >>> H = xr.FiniteClass.from_labels([[0], [1], [2]])
    >>> xr.learners.log_loss_reduction(H, xr.noise.randomized_response("1/2", 3)).after(0, 2).predict(0)
    (Fraction(0, 1), Fraction(0, 1), Fraction(1, 1))
    """
    channels = _channels(hypotheses, kernel)
    is_fixed = all(len(laws) == 1 for channel in set(channels) for laws in channel)
    if not (is_fixed or all(map(_is_randomized_response, set(channels)))):
        raise InvalidInput(
            f"the log-loss reduction needs one law for each label, or randomised response with eta <= 1, not {kernel}; "
            "use l2_reduction or pairwise_testing"
        )
    laws = tuple(tuple(min(laws, key=max) for laws in channel) for channel in channels)
    return Reduction(bayes(_class_of(hypotheses, laws)), laws, _nearest_in_hellinger if is_fixed else _likeliest)


def _channels(hypotheses: FiniteClass, kernel: KernelLike) -> Round:
    return read_kernel(kernel).channels(require_true_labels(hypotheses))


def _is_randomized_response(channel: Channel) -> bool:
    eta = len(channel) * max(law[1] for law in channel[0])
    return eta <= 1 and channel == replaced(eta, len(channel))


def _class_of(hypotheses: FiniteClass, laws: Sequence[Sequence[Law]]) -> FiniteClass:
    rows = [[cell_of(by_label[y]) for by_label, y in zip(laws, row)] for row in hypotheses.codes.tolist()]
    return FiniteClass(rows, hypotheses.contexts)


def _nearest_in_l2(estimator: ExponentialWeights, x: int, laws: Sequence[Law]) -> int:
    """The estimate lies between the two laws, so the heavier side is the nearer."""
    assert estimator.weights
    cells = estimator.cumulative.cells((), x)
    is_second = {key: cell != cell_of(laws[0]) for key, cell in {id(cell): cell for cell in cells}.items()}
    return int(estimator.weights.vote((is_second[id(cell)] for cell in cells), estimator.relative) > 0)


def _likeliest(estimator: ExponentialWeights, x: int, laws: Sequence[Law]) -> int:
    estimate = law_of(estimator.predict(x))
    return estimate.index(max(estimate))


def _nearest_in_hellinger(estimator: ExponentialWeights, x: int, laws: Sequence[Law]) -> int:
    estimate = law_of(estimator.predict(x))
    squares, best = [Counter(a * b for a, b in zip(law, estimate)) for law in laws], 0
    for label, own in enumerate(squares):
        terms = ((own[square] - squares[best][square], square) for square in own | squares[best])
        if Value.sum(count * Value(square).sqrt() for count, square in terms if count) > 0:
            best = label
    return best
