"""Recursion that is deeper than Python's stack."""

from collections.abc import Callable, Generator
from typing import Any

Call = Generator[Any, Any, Any]


def unwind(first: Call, call: Callable[[Any], Call]) -> Any:
    """What a generator returns, if each question that it yields is answered by what call(question) returns."""
    stack, answer = [first], None
    while stack:
        try:
            stack.append(call(stack[-1].send(answer)))
            answer = None
        except StopIteration as finished:
            stack.pop()
            answer = finished.value
    return answer
