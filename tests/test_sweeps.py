"""Parallel work, and the cache."""

import functools
import signal
import subprocess
import sys
import time

import psutil
import pytest

import exactreg as xr
from exactreg.quantities import of_games
from exactreg.sweeps import cache, runner

TABLE = {
    "classes": "experts:2..4",
    "horizons": "1..5",
    "loss": "absolute",
    "columns": ["regret", "worst_design_regret"],
}
CLAIM = {"claim": "regret >= sqrt(ldim*T/4)", "classes": "all_binary:4", "horizons": "1..2", "loss": "absolute"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EXACTREG_CACHE", str(tmp_path))
    return tmp_path


@pytest.fixture
def solved(monkeypatch):
    """The horizons of the games that are really solved."""
    calls = []
    monkeypatch.setattr(of_games, "minimax_regret", lambda H, T, **k: calls.append(T) or xr.minimax_regret(H, T, **k))
    monkeypatch.setattr(runner, "_WORKER_START_SECONDS", 1e9)
    return calls


def outline(result):
    return result.holds, result.checked, result.counterexample.describe(), result.best_constant.value


def test_a_second_run_solves_nothing(solved):
    first = xr.table(**TABLE).to_csv(), outline(xr.verify(**CLAIM))
    assert len(solved) == 3 + 401
    assert (xr.table(**TABLE).to_csv(), outline(xr.verify(**CLAIM))) == first
    assert len(solved) == 3 + 401
    assert xr.table(**TABLE | {"loss": "square"}).to_csv() != first[0]


def test_an_interrupted_run_goes_on_where_it_was(solved):
    def interrupt(hypotheses, horizon):
        if len(hypotheses) == 3:
            raise KeyboardInterrupt
        return 0

    with pytest.raises(KeyboardInterrupt):
        xr.table(**TABLE | {"columns": [interrupt, "regret"]})
    xr.table(**TABLE)
    assert len(solved) == 3


def test_new_code_does_not_trust_old_results(solved, monkeypatch):
    xr.table(**TABLE)
    monkeypatch.setattr(cache, "_source_digest", lambda: b"another version")
    xr.table(**TABLE)
    assert len(solved) == 6


@functools.cache
def remembering(contexts):
    return 0


def test_a_users_function_is_never_cached():
    assert cache.key_of(xr.SequentialClass([remembering], 1)) is None
    for constant in (0, 1):
        experts = xr.SequentialClass([lambda contexts: 0, lambda contexts, c=constant: c], 1)
        assert (
            xr.table(classes=experts, horizons=1, loss="absolute", columns="regret").rows[0].cells[0].value
            == constant / 2
        )
        assert xr.verify((lambda H, T, c=constant: c, ">", "0"), classes="all_binary:4").holds is bool(constant)


@pytest.mark.parametrize("damage", ["garbage", "entries", "swapped"])
def test_a_damaged_cache_gives_no_wrong_cell(folder, damage):
    truth = xr.table(**TABLE).to_csv()
    store = cache._open(folder, psutil.Process().pid)
    keys = list(store)
    entries = [store[key] for key in keys]
    for key, entry, other in zip(keys, entries, entries[7:] + entries):
        store[key] = other if damage == "swapped" else entry[:-9] + bytes([entry[-9] ^ 1]) + entry[-8:]
    store.close()
    cache._open.cache_clear()
    if damage == "garbage":
        for path in folder.rglob("cache.db*"):
            path.write_bytes(b"no database" * 500)
    assert xr.table(**TABLE).to_csv() == truth


def test_all_cores_give_the_same_results(monkeypatch):
    with xr.limits(jobs=1):
        alone = xr.table(**TABLE, cache=False).to_csv(), outline(xr.verify(**CLAIM, cache=False))
    spread, original = [], runner._spread
    monkeypatch.setattr(runner, "_spread", lambda *arguments: spread.append(1) or original(*arguments))
    monkeypatch.setattr(runner, "_FIRST_SECONDS", -1)
    monkeypatch.setattr(runner, "_WORKER_START_SECONDS", -1)
    with xr.limits(jobs=2, memory="4GB"):
        assert (xr.table(**TABLE).to_csv(), outline(xr.verify(**CLAIM))) == alone
    assert len(spread) == 2


def test_a_dask_cluster_gives_the_same_results():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        there = (
            xr.table(**TABLE, cache=False, cluster=address).to_csv(),
            outline(xr.verify(**CLAIM, cache=False, cluster=address)),
        )
        assert cluster.scheduler.n_tasks > 0
    assert there == (xr.table(**TABLE, cache=False).to_csv(), outline(xr.verify(**CLAIM, cache=False)))


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "exactreg", *arguments], **pipes)


def test_two_runs_at_once():
    options = ["--classes", "experts:2..4", "--horizons", "1..5", "--loss", "absolute", "--column", "regret"]
    runs = [start("table", *options, "--column", "worst_design_regret") for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == [f"{xr.table(**TABLE, cache=False)}\n"] * 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_a_parallel_run_leaves_no_worker(stop):
    process = start(
        "verify", "regret >= 0", "--classes", "all_binary:5", "--horizons", "3", "--loss", "absolute", "--jobs", "2"
    )
    try:
        deadline, workers = time.monotonic() + 120, []
        while len(workers) < 2 and time.monotonic() < deadline:
            time.sleep(0.2)
            workers = [child for child in psutil.Process(process.pid).children() if child.cpu_times().user > 1.5]
        process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]  # which waits for all that hold the pipes
    finally:
        process.kill()
    assert len(workers) == 2
    assert stop == signal.SIGKILL or (process.returncode == 130 and "Traceback" not in errors)
