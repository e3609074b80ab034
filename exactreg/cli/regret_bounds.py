"""exactreg regret --bounds"""

from typing import Any

from exactreg.cli.certifying import certify
from exactreg.cli.common import print_fields, print_json, progress, report_written
from exactreg.cli.inputs import class_line, loss_of
from exactreg.games.catalogue.regret_bounds import regret_bounds
from exactreg.numbers.printing import decimal_text
from exactreg.resources import budget, overtime, spending
from exactreg.tables.drawing import draw

_SECONDS, _DIGITS = 10, 8


def print_bounds(
    hypotheses: Any,
    horizon: int,
    loss: str | None,
    certificate: str | None,
    adversary: str | None,
    digits: int | None,
    bits: bool,
    as_json: bool,
) -> None:
    """It takes the time of --seconds, if that is given."""
    seconds = _SECONDS if budget().seconds == float("inf") else budget().seconds
    rule = loss_of(loss)
    if certificate:
        from exactreg.certificates.files import require_lean_end  # most runs need not load the writers

        require_lean_end(rule, certificate)
    with progress():
        ends = regret_bounds(hypotheses, horizon, loss=rule, seconds=seconds)
    lower, upper = (end.bits if bits else end for end in (ends.lower, ends.upper))
    low, high = (decimal_text(end.outwards(digits or _DIGITS)[side]) for side, end in enumerate((lower, upper)))
    if as_json:
        print_json(
            {
                "lower": {"exact": lower.text(), "decimal": low, "reason": ends.lower_reason},
                "upper": {"exact": upper.text(), "decimal": high, "reason": ends.upper_reason},
                "solved": ends.is_solved,
                "loss": loss,
                "horizon": horizon,
            }
        )
    else:
        print_fields(
            {
                "class": class_line(hypotheses),
                "game": f"sequential, {loss} loss{' in bits' * bits}, horizon {horizon}",
                "regret": lower.text() if ends.is_solved else None,
                "at least": f"{low}  ({ends.lower_reason})",
                "at most": f"{high}  ({ends.upper_reason})",
                "width": None if ends.is_solved else f"{ends.width:.2%} of the upper end",
            }
        )
    with spending(overtime(max(seconds, _SECONDS))):
        certify(ends, certificate)
    if adversary:
        with spending(overtime(seconds)), progress():  # the ends have used up the time
            draw(ends.adversary(), adversary)
        report_written(adversary)
