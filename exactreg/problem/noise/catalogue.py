"""The kernels of chapter 10, by name."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from exactreg.errors import InvalidInput, brief, unknown
from exactreg.numbers.reading import NumberLike, read_count, read_number
from exactreg.numbers.value import Value
from exactreg.problem.cells import is_list, read_law, read_probability
from exactreg.problem.contexts import Context
from exactreg.problem.files.storage import FilePath, about_file, read_json
from exactreg.problem.noise.kernel import (
    ByContext,
    Channel,
    Homogeneous,
    Kernel,
    KernelLike,
    Law,
    Tsybakov,
    polytope_of,
    read_polytope,
    replaced,
    require_one_length,
)
from exactreg.problem.noise.soft_gaps import SoftGap
from exactreg.resources import checkpoint, reserve


def massart(eta: NumberLike) -> Kernel:
    """Massart noise: there are two labels, and the adversary flips the true one with any probability up to eta.

    Parameters
    ----------
    eta : number
        The largest probability of a flip.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If eta is no probability.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Example 10.1.

    Examples
    --------
    >>> xr.noise.massart(0.2)
    massart(1/5)
    """
    level = read_probability(eta, "eta")
    return Homogeneous(replaced(2 * level, 2), f"massart({level})")


def randomized_response(eta: NumberLike, labels: int = 2) -> Kernel:
    """The noise that replaces the true label by a uniform one, with any probability up to eta.

    Parameters
    ----------
    eta : number
        The largest probability of a replacement.
    labels : int, default 2
        The number of labels.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If eta is no probability, or there are fewer than two labels.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 10.5.1.

    Examples
    --------
    >>> xr.noise.randomized_response("1/4", 3)
    randomized_response(1/4, 3)
    """
    level, count = read_probability(eta, "eta"), read_count(labels, "labels", 2)
    return Homogeneous(replaced(level, count), f"randomized_response({level}, {count})")


def fixed(matrix: Iterable[object]) -> Kernel:
    """A known channel: row y of a matrix is the law of the observation when the true label is y.

    Parameters
    ----------
    matrix : list of lists
        A row for each true label, which is a law of the observation.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If a row is no law, or the rows differ in length.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 10.5.2.

    Examples
    --------
    >>> xr.noise.fixed([["3/4", "1/4", 0], [0, "1/4", "3/4"]])
    fixed([[3/4, 1/4, 0], [0, 1/4, 3/4]])
    """
    rows = _rows(matrix)
    return Homogeneous(tuple((row,) for row in rows), f"fixed({_listed(rows)})")


def polytope(vertices_by_label: Iterable[object]) -> Kernel:
    """The noise in which the adversary may use any mixture of some laws that are listed for each true label.

    Parameters
    ----------
    vertices_by_label : list of lists of laws
        For each true label, the laws of the observation. A law is a list of probabilities.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If an entry is no law, or the laws differ in length.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 10.1.

    Examples
    --------
    >>> xr.noise.polytope([[[1, 0]], [[0, 1], ["1/3", "2/3"]]])
    polytope([[[1, 0]], [[0, 1], [1/3, 2/3]]])
    """
    channel: Channel = tuple(
        read_polytope(laws, f"label {label}") for label, laws in enumerate(_by_label(vertices_by_label))
    )
    require_one_length((laws[0] for laws in channel), "the laws of all labels")
    return Homogeneous(channel, f"polytope({_listed(channel)})")


def total_variation_ball(matrix: Iterable[object], epsilon: NumberLike) -> Kernel:
    """The noise that allows, for the true label y, every law within total variation epsilon of row y of a matrix.

    Parameters
    ----------
    matrix : list of lists
        A row for each true label, which is a law of the observation.
    epsilon : number
        The radius, from 0 to 1.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If a row is no law, the rows differ in length, or epsilon is out of range.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Example 10.2.

    Examples
    --------
    >>> xr.noise.total_variation_ball([[1, 0], [0, 1]], "1/5").channel == xr.noise.massart("1/5").channel
    True
    """
    rows, radius = _rows(matrix), read_probability(epsilon, "epsilon")
    channel = tuple(polytope_of(_corners(row, radius)) for row in rows)
    return Homogeneous(channel, f"total_variation_ball({_listed(rows)}, {radius})")


def tsybakov(A: NumberLike, alpha: NumberLike) -> Kernel:
    """Tsybakov noise: round t flips a binary label with probability at most (1 - m_t)/2, and few margins m_t are small.

    For every r up to 1/2, a share of at most A r^(alpha/(1 - alpha)) of the rounds has m_t/2 <= r. The adversary fixes
    the margins before the game, and the learner knows only A and alpha.

    Parameters
    ----------
    A : number
        At least 2^(alpha/(1 - alpha)), or else no margins obey the condition.
    alpha : number
        At least 0 and below 1.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If A or alpha is out of range.

    References
    ----------
    Wu, Grama and Szpankowski (2025), equation (10.20).

    Examples
    --------
    >>> xr.noise.tsybakov(2, "1/2").margins(4)
    [Value(1/4), Value(1/2), Value(3/4), Value(1)]
    """
    scale, power = read_number(A, "A"), read_probability(alpha, "alpha")
    if power == 1:
        raise InvalidInput("alpha must be below 1; for a margin that holds in every round, use massart")
    if scale < (least := Value(2) ** (power / (1 - power))):
        raise InvalidInput(
            "every margin is at most 1, but Tsybakov's condition allows that in all rounds only if "
            f"A >= 2^(alpha/(1 - alpha)) = {least}; raise A"
        )
    return Tsybakov(scale, power, f"tsybakov({scale}, {power})")


def by_context(kernels: Sequence[KernelLike] | Mapping[Any, KernelLike]) -> Kernel:
    """The noise that has its own kernel at each context.

    Parameters
    ----------
    kernels : list or mapping of Kernel or str
        In the order of the class's columns, or by the contexts' names or positions.

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If there is no kernel, one depends on the context or the round, or their numbers of observations differ.

    Examples
    --------
    >>> xr.noise.by_context({"dry": xr.noise.massart(0), "wet": xr.noise.massart("1/4")})
    by_context({'dry': massart(0), 'wet': massart(1/4)})
    """
    if not (is_list(kernels) or isinstance(kernels, Mapping)) or not len(kernels):
        raise InvalidInput(f"by_context needs a list or a mapping with a kernel for each context, not {brief(kernels)}")
    parts: dict[Context, Homogeneous] = {}
    for context, given in kernels.items() if isinstance(kernels, Mapping) else enumerate(kernels):
        if not isinstance(part := read_kernel(given), Homogeneous):
            raise InvalidInput(
                f"the context {brief(context)} needs a kernel that is the same in all contexts and rounds, such as "
                f"massart('1/5'), not {brief(part)}"
            )
        parts[context] = part
    require_one_length((part.channel[0][0] for part in parts.values()), "the laws of all contexts")
    return ByContext(
        tuple(parts.items()), f"by_context({parts if isinstance(kernels, Mapping) else [*parts.values()]})"
    )


def soft_gap(kernel: KernelLike, A: NumberLike, alpha: NumberLike) -> Kernel:
    """A kernel whose contexts of small gap may be shown in only a few rounds, as under Tsybakov's condition.

    The gap of a context is the least squared Hellinger distance between the laws of two labels there. The gap of a
    round is the least gap of any context that the adversary's strategy may show in it. For every r in (0, 1/2], a
    share of at most A r^(alpha/(1 - alpha)) of the rounds has a gap of at most r. The learner is not told which.

    Parameters
    ----------
    kernel : Kernel or str
        Usually from `by_context`.
    A : number
        Above 0.
    alpha : number
        At least 0 and below 1.

    Returns
    -------
    Kernel
        With the same laws. A game refuses it if no contexts obey the condition.

    Raises
    ------
    InvalidInput
        If A or alpha is out of range, or the kernel changes with the round.

    References
    ----------
    Wu, Grama and Szpankowski (2025), Section 10.3.3 and equation (10.19).

    Examples
    --------
    The second context tells nothing, and may come in one round of four.

    >>> kernel = xr.noise.by_context([xr.noise.massart(0), xr.noise.massart("1/2")])
    >>> print(xr.minimax_risk(xr.classes.cube(2), 4, xr.noise.soft_gap(kernel, "1/4", 0)).value)
    1
    """
    inner, scale, power = read_kernel(kernel), read_number(A, "A"), read_probability(alpha, "alpha")
    if not isinstance(inner, Homogeneous | ByContext):
        raise InvalidInput(f"soft_gap needs a kernel that is the same in every round, unlike {inner}")
    if scale <= 0 or power == 1:
        raise InvalidInput(f"A must be above 0 and alpha below 1, not {scale} and {power}")
    return SoftGap(inner, scale, power, f"soft_gap({inner}, {scale}, {power})")


_OF_NUMBERS: dict[str, Callable[..., Kernel]] = {f.__name__: f for f in (massart, randomized_response, tsybakov)}
_ALL: dict[str, Callable[..., Kernel]] = _OF_NUMBERS | {
    f.__name__: f for f in (fixed, polytope, total_variation_ball, by_context, soft_gap)
}


def kernel_named(text: FilePath) -> Kernel:
    """The kernel that a text or a JSON file describes.

    Parameters
    ----------
    text : str
        Such as "massart:1/5", "randomized_response:1/4,3" or "tsybakov:2,1/2"; or the path of a .json file. The file
        holds such text, or an object with the name of a function of `xr.noise` under "kernel" and its arguments under
        their names, as in `{"kernel": "fixed", "matrix": [["3/4", "1/4"], [0, 1]]}`. The kernel that `soft_gap` takes
        goes under "of".

    Returns
    -------
    Kernel

    Raises
    ------
    InvalidInput
        If the kernel is unknown, its arguments are wrong, or the file cannot be read.

    Examples
    --------
    >>> xr.noise.kernel_named("randomized_response:25%,3")
    randomized_response(1/4, 3)
    """
    if not isinstance(text, str | PathLike):
        raise InvalidInput(f"the text of a kernel is needed, such as 'massart:1/5', not {brief(text)}")
    if Path(text).suffix.lower() != ".json":
        return _from_json(text)
    with about_file(text):
        return _from_json(read_json(text))


def _from_json(content: Any) -> Kernel:
    if isinstance(content, str):
        name, _, numbers = content.strip().partition(":")
        if name in _ALL and name not in _OF_NUMBERS:
            raise InvalidInput(f'give {name} in a file whose name ends in .json: {{"kernel": "{name}", ...}}')
        return _called(name, numbers.split(",") if numbers else [], {})
    if not isinstance(content, dict) or not isinstance(content.get("kernel"), str):
        raise InvalidInput(
            f'a kernel is text such as "massart:1/5" or an object such as {{"kernel": "fixed", "matrix": ...}}, '
            f"not {brief(content)}"
        )
    named = {key: part for key, part in content.items() if key != "kernel"}
    if isinstance(parts := named.get("kernels"), dict):
        named["kernels"] = {context: _from_json(part) for context, part in parts.items()}
    elif isinstance(parts, list):
        named["kernels"] = list(map(_from_json, parts))
    if "of" in named:  # "kernel" already names the function
        named["kernel"] = _from_json(named.pop("of"))
    return _called(content["kernel"], [], named)


def _called(name: str, arguments: list[str], named: dict[str, Any]) -> Kernel:
    if name not in _ALL:
        raise unknown("kernel", name, _ALL)
    signature = inspect.signature(_ALL[name])
    try:
        signature.bind(*arguments, **named)
    except TypeError as error:
        form = f", as in {name}:{','.join(signature.parameters).upper()}" if name in _OF_NUMBERS else ""
        raise InvalidInput(f"the kernel {name} takes {' and '.join(signature.parameters)}{form}: {error}") from None
    return _ALL[name](*arguments, **named)


def _by_label(parts: Any) -> Any:
    if isinstance(parts, Mapping) and set(parts) == set(range(len(parts))):
        parts = [parts[label] for label in range(len(parts))]
    if not is_list(parts) or len(parts) < 2:
        raise InvalidInput(f"a kernel needs a list with an entry for each true label 0, 1, ..., not {brief(parts)}")
    return parts


def _rows(matrix: Iterable[object]) -> list[Law]:
    rows = [read_law(row, f"the row of label {label}") for label, row in enumerate(_by_label(matrix))]
    require_one_length(rows, "the rows")
    return rows


def _corners(centre: Law, radius: Fraction) -> Iterator[Law]:
    """A linear function is largest where its best entry has taken all it may, from the worst entries first."""
    size = len(centre)
    for gainer in range(size):
        waiting, seen = [(centre, min(radius, 1 - centre[gainer]))], set()
        while waiting:
            checkpoint("listing the vertices of the ball")
            law, left = waiting.pop()
            if not left:
                yield law
                continue
            for giver in range(size):
                if giver != gainer and (moved := min(left, law[giver])):
                    after = tuple(p + moved * ((z == gainer) - (z == giver)) for z, p in enumerate(law))
                    if after not in seen:
                        seen.add(after)
                        waiting.append((after, left - moved))
            reserve(100 * size**2 * len(seen), "the vertices of the ball", "use fewer observations")


def _listed(nested: Any) -> str:
    return f"[{', '.join(map(_listed, nested))}]" if is_list(nested) else str(nested)


def read_kernel(kernel: KernelLike) -> Kernel:
    """A kernel, or its text."""
    if isinstance(kernel, str):
        return kernel_named(kernel)
    if not isinstance(kernel, Kernel):
        raise InvalidInput(f"a noise kernel is needed, such as xr.noise.massart('1/5'), not {brief(kernel)}")
    return kernel
