"""Kernels: functions on arrays that Python runs until it pays to load their machine code, or to compile it.

Both ways give the same arrays, so nothing else can tell which was taken.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from typing import Any

from exactreg.engine.interpreter import MODULES, Interpreter, NeedsMachineCode, Source
from exactreg.errors import TooLarge
from exactreg.resources import budget, compile_time

# The interpreter takes about four million steps in a second.
_STEPS_BEFORE_LOADING = 250_000  # for all kernels together: nearly half the time that numba takes to start
_STEPS_PER_BYTE = 200  # for a kernel that is not on disk: a small part of the time that compiling it takes

_COMPILING = "exactreg is compiling code for this machine. That takes some seconds, and later runs will not need it."
_READ_ONLY = (
    "exactreg can write neither to its own folder nor to your home folder, so every run will compile its code again. "
    "Set NUMBA_CACHE_DIR to a folder that can be written."
)

_interpreter, _turn = Interpreter(), threading.RLock()


class _Compiled(Source):
    dispatcher: Any  # numba's form of the function, which is made only when it is needed

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba takes this for, where a kernel calls it."""
        from numba.core.registry import cpu_target

        dispatcher = self.dispatcher
        cpu_target.typing_context.refresh()  # an instruction may be new to it
        return cpu_target.typing_context.resolve_value_type(dispatcher)


class _Instruction(_Compiled):
    @cached_property
    def dispatcher(self) -> Any:
        from exactreg.engine import instructions

        return getattr(instructions, self.function.__name__)


class _Step(_Compiled):
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function)
        update_wrapper(self, function)  # type: ignore[arg-type]
        self._options = options

    @cached_property
    def dispatcher(self) -> Any:
        from numba import njit, types

        compiled = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **self._options)(self.function)
        if compiled is not self.function:  # as it is under NUMBA_DISABLE_JIT
            # numba would compile it once more for each constant that it is called with.
            template = compiled.get_call_template
            compiled.get_call_template = lambda given, named: template(tuple(map(types.unliteral, given)), named)
        return compiled


class Kernel(_Step):
    has_started_numba = False
    _machine_code: Callable[..., Any] | None = None
    _disk: Any = None
    _steps = 0

    def __call__(self, *arguments: Any) -> Any:
        if self._machine_code is None:
            with compile_time.counting(), _turn:
                if self._machine_code is None:
                    with suppress(NeedsMachineCode):
                        return self._interpreted(arguments)
                    if not (budget().may_compile or _always_compiles() or self._is_on_disk):
                        raise TooLarge("this work would have to wait for the compiler")
                    self._machine_code, Kernel.has_started_numba = self.dispatcher, True
        return self._machine_code(*arguments)

    def _interpreted(self, arguments: tuple[Any, ...]) -> Any:
        if self.function.__module__ not in MODULES or _always_compiles():
            raise NeedsMachineCode
        before = _interpreter.steps
        try:
            if not Kernel.has_started_numba:
                with suppress(NeedsMachineCode):
                    return _interpreter.run(self, arguments, _STEPS_BEFORE_LOADING - before)
            if self._is_on_disk:
                raise NeedsMachineCode
            return _interpreter.run(self, arguments, self._most_steps - self._steps)
        finally:
            self._steps += _interpreter.steps - before

    @cached_property
    def _most_steps(self) -> int:
        return _STEPS_PER_BYTE * self.length()

    @cached_property
    def _is_on_disk(self) -> bool:
        return bool(self.dispatcher and self._disk and self._disk.has_code())

    @cached_property
    def dispatcher(self) -> Any:
        from exactreg.engine.kernel_cache import KernelCache

        compiled = super().dispatcher
        if compiled is self.function:
            return compiled
        with suppress(RuntimeError, OSError):  # no folder can be written, so each process compiles for itself
            compiled._cache = self._disk = KernelCache(self.function)
        compile_anew = compiled._compiler.compile

        def announced(*signature: Any) -> Any:
            if self._disk is None:
                _say_once(_READ_ONLY)
            elif sys.__stderr__ and sys.__stderr__.isatty():
                _say_once(_COMPILING)
            return _on_a_long_stack(compile_anew, *signature)

        compiled._compiler.compile, compiled.compile = announced, compile_time.counting()(compiled.compile)
        return compiled


def _on_a_long_stack(work: Callable[..., Any], *arguments: Any) -> Any:
    return work(*arguments)


# Python keeps its frames in short stretches, and asks the system for one each time that the compiler's deep calls cross
# an end. A frame this large gets a stretch with as much room again.
_on_a_long_stack.__code__ = _on_a_long_stack.__code__.replace(co_stacksize=2**16)


def _always_compiles() -> bool:
    return os.environ.get("EXACTREG_COMPILE") == "always"


@cache
def _say_once(message: str) -> None:
    from multiprocessing import parent_process

    if sys.stderr and parent_process() is None:  # or each worker would repeat it
        print(message, file=sys.stderr)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Its machine code runs on all cores at once, and is kept on disk."""
    return Kernel(function, **options)


def lean_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so need not count references: that would cost more than its own work."""
    return Kernel(function, _nrt=False)


def step(function: Callable[..., Any]) -> Any:
    """A part of a lean kernel, which the compiler writes out in place."""
    return _Step(function, forceinline=True, _nrt=False, no_cpython_wrapper=True)


def instruction(function: Callable[..., Any]) -> Any:
    """What the machine does in one step. This is its meaning, and `engine.instructions` has its code."""
    return _Instruction(function)
