"""Jobs on one core, on all, or on a dask cluster."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from exactreg.errors import InvalidInput
from exactreg.resources import Budget, budget, spending
from exactreg.sweeps.cache import cache_folder, fetch, keep, key_of
from exactreg.sweeps.study import Job

_FIRST_SECONDS = 0.5  # of work in this process, from which the rest is estimated
_WORKER_START_SECONDS = 2.0
_WORKER_BYTES = 300 * 10**6
_TURN = threading.Lock()
_FEW_CLASSES = 4  # up to here each quantity is kept on disk; beyond, only the job's result


# Of a job, and of the folder in which to keep its single quantities. The result has `is_complete`, which is False if
# something was too large: more memory or time might cure that.
Task = Callable[[Job, Path | None], Any]


def run(task: Task, jobs: list[Job], *, cache: bool, cluster: str | None = None) -> list[Any]:
    """The result of each job. Work starts in this process, and spreads when that would pay."""
    folder, limits = cache_folder() if cache else None, budget()
    results: dict[int, Any] = {}
    workers = max(1, min(limits.jobs, limits.memory // (2 * _WORKER_BYTES)))

    def report() -> None:
        if limits.reporter:
            limits.reporter("going through the instances", len(results), len(jobs))

    def run_here(place: int) -> None:
        # The bar follows the jobs, unless there is only one.
        own = limits.reporter if len(jobs) == 1 or not limits.reporter else lambda *_: report()
        with spending(replace(limits, reporter=own)):
            results[place] = _run_job(task, jobs[place], folder)
        report()

    pending, started = list(range(len(jobs)))[::-1], time.monotonic()
    while pending and not cluster:
        spent = time.monotonic() - started
        hurry = spent > _FIRST_SECONDS and spent / max(1, len(results)) * len(pending) > 2 * _WORKER_START_SECONDS
        if hurry and workers > 1 and len(pending) > 1 and time.monotonic() < limits.deadline:
            break
        run_here(pending.pop())
    if pending:
        share = Budget(memory=limits.memory // workers, jobs=1, seconds=limits.seconds)
        ends_at = time.time() + (limits.deadline - time.monotonic())
        calls = [(place, task, jobs[place], cache, share, ends_at, bool(cluster)) for place in reversed(pending)]
        for place, result in _spread(calls, min(workers, len(pending)), cluster):
            results[place] = result
            report()
        for place in pending:  # what did not fit in a share of the memory may fit in all of it
            if not results[place].is_complete and not cluster and time.monotonic() < limits.deadline:
                run_here(place)
    return [results[place] for place in range(len(jobs))]


def _run_job(task: Task, job: Job, folder: Path | None) -> Any:
    if folder is None or len(job.classes) <= _FEW_CLASSES:
        return task(job, folder)
    key = key_of(task, job)
    if (result := fetch(folder, key)) is None:
        result = task(job, None)
        if result.is_complete:
            keep(folder, key, result)
    return result


def _run_elsewhere(place: int, task: Task, job: Job, cache: bool, share: Budget, ends_at: float, remote: bool) -> Any:
    deadline = time.monotonic() + (ends_at - time.time()) if math.isfinite(ends_at) else math.inf
    if remote:
        from distributed import get_worker

        worker = get_worker()
        own = (worker.memory_manager.memory_limit or 2 * budget().memory) // (2 * worker.state.nthreads)
        share = replace(share, memory=min(own, share.memory))
    # flint's precision is global, so a worker with several threads takes its jobs in turn.
    with _TURN, spending(replace(share, deadline=deadline)):
        return place, _run_job(task, job, cache_folder() if cache else None)


def _spread(calls: list[tuple[Any, ...]], workers: int, cluster: str | None) -> Iterator[tuple[int, Any]]:
    from joblib import Parallel, delayed, parallel_config

    with ExitStack() as stack:
        if cluster:
            stack.enter_context(_client(cluster))
            stack.enter_context(parallel_config(backend="dask", n_jobs=-1))
        else:
            settings = os.getpid(), os.environ.get("EXACTREG_CACHE")
            stack.enter_context(parallel_config("loky", n_jobs=workers, initializer=_follow_parent, initargs=settings))
        # Workers inherit that Ctrl-C is ignored; this process hears it, and ends them.
        stack.enter_context(_on_interrupt(signal.default_int_handler))
        with _on_interrupt(signal.SIG_IGN):
            parallel = Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
            results = parallel(delayed(_run_elsewhere)(*call) for call in calls)
        yield from results


def _client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, timeout="10s")
    except ImportError:
        raise InvalidInput('a cluster needs dask: install exactreg with the extra "cluster"') from None
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot reach a dask scheduler at {address}: {error}") from None


@contextmanager
def _on_interrupt(handler: Any) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _follow_parent(parent: int, _cache: str | None) -> None:
    """Ends a worker whose parent was killed. The cache's name is an argument so that a change restarts the workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.3)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
