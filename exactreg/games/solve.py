"""solve: the value and the optimal strategies of any game."""

from dataclasses import replace

from exactreg.errors import InvalidInput
from exactreg.games.checked import rules_of
from exactreg.games.compiled.geometric import solve_geometric
from exactreg.games.compiled.hedge import is_hedge, solve_hedge
from exactreg.games.compiled.solving import solve_compiled
from exactreg.games.explored.graph import GameGraph
from exactreg.games.explored.solving import FixedHorizon, GeometricHorizon
from exactreg.games.explored.unlimited import solve_unlimited
from exactreg.games.methods import read_method
from exactreg.games.protocol import Game, Geometric, Horizon
from exactreg.games.reductions.switches import ALL, Reductions, require_reductions
from exactreg.games.regret_game import RegretGame
from exactreg.games.schedule import Free
from exactreg.games.solution import Solution
from exactreg.games.stopping import advising_on
from exactreg.numbers.precision import optional_digits
from exactreg.problem.design import read_horizon


def solve(
    game: Game, horizon: Horizon, *, digits: int | None = None, method: str | None = None, reductions: Reductions = ALL
) -> Solution:
    """The minimax value of a game: the learner's loss, plus the payoffs, plus the final amount.

    Parameters
    ----------
    game : Game
    horizon : int, geometric or None
        The number of rounds; `geometric(p)`, which gives an enclosure; or None for the limit over ever more rounds,
        which is exact if no state recurs except by staying put.
    digits : int, optional
        An enclosure of so many digits is enough. By default the value is exact where it is a fraction.
    method, reductions : optional
        As for `minimax_regret`. A game of your own is always explored.

    Returns
    -------
    Solution
        The witness is the optimal adversary.

    Raises
    ------
    InvalidInput
        If the rules are malformed, or an unlimited game has no finite value.
    TooLarge
        If the states do not fit the limits.

    Examples
    --------
    The mistakes of a learner that may randomise, if one of two experts errs at most once. The state is their errors.

    >>> def moves(errors):
    ...     def after(wrong):
    ...         left = tuple(sorted(n + (i in wrong) for i, n in enumerate(errors) if n + (i in wrong) <= 1))
    ...         return xr.Step(left) if left else None
    ...     return {"agree": [after({0, 1}), after({})], "disagree": [after({0}), after({1})]}
    >>> print(xr.solve(xr.Game((0, 0), moves), None).value)
    7/4
    """
    rules, digits, method = rules_of(game), optional_digits(digits), read_method(method)
    require_reductions(reductions)
    if not (horizon is None or isinstance(horizon, Geometric)):
        horizon = read_horizon(horizon)
    if isinstance(rules, RegretGame):
        rules = rules.lasting(horizon)
        if isinstance(horizon, Geometric):
            with advising_on(horizon):
                compiled = None if method == "explore" else solve_geometric(rules, horizon, digits, method, reductions)
        elif horizon is None or method == "explore":
            compiled = None
        elif is_hedge(rules.hypotheses, rules.loss) and isinstance(rules.schedule, Free):
            compiled = solve_hedge(rules, digits, method, reductions)
        else:
            compiled = solve_compiled(rules, digits, method, reductions)
        if compiled is not None:
            return compiled
    if method not in (None, "explore"):
        raise InvalidInput(f'this game has no compiled form, so its method is "explore", not "{method}"')
    if horizon is None:
        solution = solve_unlimited(GameGraph(rules), digits)
    elif isinstance(horizon, Geometric):
        with advising_on(horizon):
            solution = GeometricHorizon(GameGraph(rules), horizon, digits).solution()
    else:
        solution = FixedHorizon(GameGraph(rules), horizon, digits).solution()
    return replace(
        solution, game=rules if isinstance(rules, RegretGame) else game, design=getattr(rules, "design", None)
    )
