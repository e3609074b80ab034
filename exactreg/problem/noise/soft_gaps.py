"""Kernels with a soft gap (10.19): the contexts at which the labels are hard to tell apart may come only seldom."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from math import factorial, prod

from exactreg.errors import InvalidInput
from exactreg.numbers.value import Value
from exactreg.problem.contexts import HasContexts
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.noise.kernel import Homogeneous, Kernel, Offers, Round, orders_of
from exactreg.problem.processes.kinds import Options, Process, ProcessLike
from exactreg.problem.processes.text import read_process
from exactreg.resources import checkpoint, reserve


@dataclass(frozen=True, repr=False)
class SoftGap(Kernel):
    kernel: Kernel
    scale: Fraction
    alpha: Fraction
    title: str

    def channels(self, hypotheses: FiniteClass) -> Round:
        return self.kernel.channels(hypotheses)

    def offers(self, hypotheses: FiniteClass, horizon: int) -> Offers:
        """(10.19) says that the i-th smallest of the rounds' gaps, g, is above 1/2 or has i <= A T g^power."""
        from exactreg.problem.noise.gaps import gap  # which reads kernels

        power, ranks = self.alpha / (1 - self.alpha), []
        for channel in self.channels(hypotheses):
            checkpoint("comparing the gaps")
            least = gap(Homogeneous(channel, self.title), "hellinger").value
            ranks.append(horizon if 2 * least > 1 else self.scale * horizon * (least**power if power else Value(1)))
        offers = tuple(tuple(x for x, most in enumerate(ranks) if rank <= most) for rank in range(1, horizon + 1))
        if not all(offers):
            raise InvalidInput(
                f"{self} lets at most A T g^(alpha/(1 - alpha)) of T rounds have a gap of g or less, "
                f"and even the context of the largest gap cannot fill all {horizon}; raise A"
            )
        return offers


@dataclass(frozen=True)
class AmongOffers(Process):
    """Each round has one of the offers, and nature picks any of its contexts. Its state is the offers to come."""

    offers: Offers
    in_any_order: bool  # which nature fixes before the game

    def options(self, hypotheses: HasContexts) -> Options:
        orders = [self.offers]
        if self.in_any_order:
            count = factorial(len(self.offers)) // prod(map(factorial, Counter(self.offers).values()))
            reserve(1000 * min(count, 2**64) * 2 ** min(len(self.offers), 30), "the orders of the gaps", "lower T")
            orders = list(orders_of(self.offers))
        return lambda state: [{x: (Fraction(1), own[1:])} for own in ([state] if state else orders) for x in own[0]]


def contexts_under(
    kernel: Kernel, process: ProcessLike | None, hypotheses: FiniteClass, horizon: int, in_any_order: bool = True
) -> Process | None:
    """What limits the contexts in a game with noisy labels: the process, the kernel, or nothing."""
    offers = kernel.offers(hypotheses, horizon)
    if process is None:
        is_free = offers is None or all(len(offer) == len(hypotheses.contexts) for offer in offers)
        return None if is_free else AmongOffers(offers or (), in_any_order)
    if offers is not None:
        raise InvalidInput(f"under {kernel} the adversary picks the contexts, so it takes no process")
    return read_process(process)
