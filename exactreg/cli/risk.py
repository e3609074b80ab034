"""exactreg risk"""

from collections.abc import Callable
from functools import partial
from typing import Any

import click

import exactreg as xr
from exactreg.cli.certifying import certificate_option, certify
from exactreg.cli.common import digits_option, heavy, json_option, print_fields, print_json, progress
from exactreg.cli.inputs import class_argument, class_line
from exactreg.errors import InvalidInput
from exactreg.games.solution import Solution
from exactreg.numbers.precision import DEFAULT_DIGITS
from exactreg.numbers.printing import decimal_text
from exactreg.numbers.value import Value
from exactreg.problem.finite_class import FiniteClass
from exactreg.problem.noise.gaps import DIVERGENCES, gap
from exactreg.problem.noise.kernel import Kernel

_TESTERS = {"pairwise": "hellinger", "pairwise-majority": "majority"}


@click.command()
@click.option("--horizon", "-T", type=int, help="The number of rounds.")
@click.option(
    "--kernel", required=True, help="massart:ETA, randomized_response:ETA,LABELS, tsybakov:A,ALPHA or a JSON file."
)
@click.option("--process", metavar="PROCESS", help="How the contexts are drawn, as for `exactreg expected`.")
@click.option("--delta", help="Give the least b such that more than b mistakes have at most this probability.")
@click.option("--mistakes", type=int, help="Give the probability of more than so many mistakes.")
@click.option("--learner", type=click.Choice(["l2", "log-loss", *_TESTERS]), help="Its worst case, not the optimum.")
@click.option("--errors", type=int, help="The bound C of pairwise testing.")
@click.option("--tester-delta", help="The confidence that C is derived from instead.  [default: --delta]")
@click.option(
    "--runs",
    type=int,
    help="Simulate the learner so many times, on uniform contexts unless --process is given: an estimate.",
)
@click.option("--seed", type=int, help="The seed of the simulation.  [default: 0]")
@click.option("--gaps", is_flag=True, help="Give the kernel's gaps, and play no game.")
@digits_option
@certificate_option()
@json_option
@heavy
@class_argument
def command(
    hypotheses: FiniteClass,
    kernel: str,
    gaps: bool,
    certificate: str | None,
    digits: int | None,
    as_json: bool,
    **game: Any,
) -> None:
    """The exact minimax risk of a class when only noisy labels are seen.

    \b
      exactreg risk thresholds:3 --horizon 4 --kernel massart:1/5
      exactreg risk thresholds:2 --horizon 4 --kernel massart:1/5 --delta 1/10
      exactreg risk thresholds:3 --horizon 3 --kernel massart:1/5 --process iid:1/2,1/3,1/6
      exactreg risk thresholds:9 --horizon 500 --kernel massart:1/5 --learner l2 --runs 20
      exactreg risk thresholds:2 --kernel channel.json --gaps
    """
    noise = xr.noise.kernel_named(kernel)
    given = [f"--{name.replace('_', '-')}" for name, setting in game.items() if setting is not None]
    if gaps and given:
        raise InvalidInput(f"--gaps plays no game, so it takes no {given[0]}")
    if certificate and (gaps or game["learner"]):
        raise InvalidInput("--certificate is for the optimum, and not for --gaps or --learner")
    with progress():
        found = _gaps(hypotheses, noise, digits) if gaps else _play(hypotheses, noise, digits, **game)
    shown, solution = digits or DEFAULT_DIGITS, found.pop("solution", None)
    if as_json:
        content = {"hypotheses": len(hypotheses), "contexts": len(hypotheses.contexts), "kernel": str(noise)}
        for name, part in found.items():
            written = {"exact": part.text(), "decimal": part.decimal(shown)} if isinstance(part, Value) else part
            content |= written if name == "value" else {name.replace(" ", "_"): written}
        print_json(content)
    else:
        fields = {name: _written(part, shown) for name, part in found.items()}
        print_fields({"class": class_line(hypotheses), "kernel": noise, **fields})
    certify(solution, certificate)


def _written(part: Any, digits: int) -> Any:
    if not isinstance(part, Value):
        return ", ".join(part) if isinstance(part, list) else f"{part:.6g}" if isinstance(part, float) else part
    decimal = part.decimal(digits)
    if not part.is_exact:
        return f"{decimal} (only enclosed)"
    return decimal if str(part) == decimal else f"{part} ({decimal})"


def _value(risk: Solution, digits: int | None) -> dict[str, Any]:
    value = Value(risk.value)
    ends = () if value.is_exact else value.outwards(digits or DEFAULT_DIGITS)
    return {"value": value} | dict(zip(("lower", "upper"), map(decimal_text, ends)))


def _gaps(hypotheses: FiniteClass, kernel: Kernel, digits: int | None) -> dict[str, Any]:
    return {f"{name.replace('_', ' ')} gap": gap(kernel, name, hypotheses, digits=digits).value for name in DIVERGENCES}


def _play(
    hypotheses: FiniteClass,
    kernel: Kernel,
    digits: int | None,
    *,
    horizon: int | None,
    process: str | None,
    delta: str | None,
    mistakes: int | None,
    learner: str | None,
    errors: int | None,
    tester_delta: str | None,
    runs: int | None,
    seed: int | None,
) -> dict[str, Any]:
    if horizon is None:
        raise InvalidInput("give the number of rounds with --horizon, or ask for --gaps")
    if sum(option is not None for option in (delta, mistakes, runs)) > 1:
        raise InvalidInput("give at most one of --delta, --mistakes and --runs")
    if learner not in _TESTERS and (errors, tester_delta) != (None, None):
        raise InvalidInput("--errors and --tester-delta are for --learner pairwise or pairwise-majority")
    if (runs is not None and learner is None) or (seed is not None and runs is None):
        raise InvalidInput("a simulation needs both --learner and --runs")
    game = hypotheses, horizon, kernel.for_digits(digits)
    best: Callable[..., Solution]
    worst: Callable[..., Solution]
    player: xr.Learner
    if delta is not None:
        measure = f"least b with Pr[mistakes > b] <= {delta}"
        best = partial(xr.high_probability_risk, delta=delta)
        worst = partial(xr.learner_high_probability_risk, delta=delta)
    elif mistakes is not None:
        measure = f"Pr[mistakes > {mistakes}]"
        best, worst = partial(xr.mistake_tail, mistakes=mistakes), partial(xr.learner_mistake_tail, mistakes=mistakes)
    else:
        measure, best, worst = "expected mistakes", xr.minimax_risk, xr.learner_risk
    found = {"horizon": horizon, "measure": measure, "learner": learner or "optimal"}
    if process is not None:
        found["process"] = repr(xr.processes.read_process(process))
    if learner is None:
        risk = best(*game, process=process)
        return (
            found
            | _value(risk, digits)
            | {"least favourable prior": list(map(str, risk.prior or ())), "solution": risk}
        )
    if learner in _TESTERS:
        confidence = tester_delta if tester_delta is not None or errors is not None else delta
        if (confidence is None) == (errors is None):
            raise InvalidInput("pairwise testing needs its bound C: give either --errors or --tester-delta")
        player = xr.learners.pairwise_testing(
            hypotheses, kernel, confidence, tester=_TESTERS[learner], errors=errors, horizon=horizon
        )
        found["errors"] = player.errors
    else:
        player = (xr.learners.l2_reduction if learner == "l2" else xr.learners.log_loss_reduction)(hypotheses, kernel)
    if runs is None:
        risk = worst(player, *game, process=process)
        return found | _value(risk, digits) | {"worst row": risk.witness}
    sample = xr.simulate_risk(player, *game, process, runs=runs, seed=seed or 0)
    spread = sample.standard_error if runs > 1 else None
    estimate = {"runs": runs, "seed": seed or 0, "mean": sample.mean, "standard error": spread}
    return found | {"measure": "mistakes in a simulation, neither exact nor a worst case"} | estimate
