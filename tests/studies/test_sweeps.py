"""Parallel work, and the cache."""

import functools
import json
import math
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import exactreg as xr
from exactreg.quantities import of_games
from exactreg.studies import cache, records, runner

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
    monkeypatch.setattr(cache, "source_digest", lambda: b"another version")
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


def entries(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("damage", ["empty", "garbage", "one bit", "swapped"])
def test_a_damaged_cache_gives_no_wrong_cell_and_is_rebuilt(folder, damage):
    truth = xr.table(**TABLE).to_csv()
    paths = entries(folder)
    contents = [path.read_bytes() for path in paths]
    for path, own, other in zip(paths, contents, contents[7:] + contents):
        flipped = own[:-3] + bytes([own[-3] ^ 1]) + own[-2:]
        path.write_bytes({"empty": b"", "garbage": b"\x80\n" * 500, "one bit": flipped, "swapped": other}[damage])
    assert xr.table(**TABLE).to_csv() == truth
    assert contents and [path.read_bytes() for path in paths] == contents


def test_a_cache_that_cannot_be_used_is_passed_by(folder, monkeypatch):
    (folder / "file").write_text("")
    monkeypatch.setenv("EXACTREG_CACHE", str(folder / "file"))
    assert xr.table(**TABLE).to_csv() == xr.table(**TABLE, cache=False).to_csv()


def test_a_folder_of_another_owner_is_not_trusted(folder, monkeypatch):
    key, user = cache.key_of("question"), os.geteuid()
    cache.keep(folder, key, 42)
    assert cache.fetch(folder, key) == 42
    assert (folder / f"results-{user}").stat().st_mode & 0o077 == 0
    (folder / f"results-{user}").rename(folder / f"results-{user + 1}")
    monkeypatch.setattr(os, "geteuid", lambda: user + 1)
    assert cache.fetch(folder, key) is None


def test_the_cache_keeps_to_its_size(folder, monkeypatch):
    monkeypatch.setattr(cache, "_SHELVES", 2)
    monkeypatch.setattr(cache, "_SHELF_BYTES", 50_000)
    for number in range(100):
        cache.keep(folder, cache.key_of(number), number)
    assert len(entries(folder)) == 2 * (50_000 // 4200 + 1)


def test_records_give_back_what_they_were_given():
    root = xr.Value(2).sqrt()
    values = [xr.Value(3) ** 20000 / 7, (root + 1).log() * root, xr.Value.between(1, 2), xr.Value(math.inf)]
    hypotheses, function = xr.FiniteClass([["1/3", root / 2], [0, 1]], ["a", "b"]), len
    result = [values, hypotheses, {(1, "x"): -(2**200), None: 0.1}, function]
    back = records.from_record(records.to_record(result, [function]), [function])
    assert [value.text() for value in back[0]] == [value.text() for value in values]
    assert back[0][2].bounds() == (1, 2) and back[1:] == result[1:] and back[1].rows == hypotheses.rows
    with pytest.raises(TypeError, match="more than data"):
        records.to_record(result)


@pytest.mark.parametrize(
    "module, name", [("subprocess", "Popen"), ("exactreg.studies.cache", "Path"), ("os", "getcwd")]
)
def test_a_record_calls_nothing(module, name):
    with pytest.raises(TypeError, match="more than data"):
        records.from_record(json.dumps(["object", module, name, None, None]).encode())


@pytest.mark.parametrize("classes", ["all_binary:4", ["experts:2..4", "thresholds:2..4"]])
def test_many_classes_come_back_from_the_cache(solved, monkeypatch, classes):
    monkeypatch.setattr(runner, "_FEW_CLASSES", 0)
    options = {"classes": classes, "horizons": "1..2", "loss": "log", "columns": ["regret", "sqrt(size)"]}
    first, count = xr.table(**options).to_json(), len(solved)
    assert xr.table(**options).to_json() == first and len(solved) == count > 0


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


def start(*arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-m", "exactreg", *arguments], **pipes)


def test_two_runs_at_once():
    options = ["--classes", "experts:2..4", "--horizons", "1..5", "--loss", "absolute", "--column", "regret"]
    runs = [start("table", *options, "--column", "worst_design_regret") for _ in range(2)]
    assert [run.communicate()[0] for run in runs] == [f"{xr.table(**TABLE, cache=False)}\n"] * 2


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9), ("a worker", 4)])
def test_stopping_a_parallel_run_leaves_no_worker(stop, status):
    process = start(
        "verify", "regret >= 0", "--classes", "all_binary:5", "--horizons", "3", "--loss", "absolute", "--jobs", "2"
    )
    try:
        deadline, workers = time.monotonic() + 120, []
        while len(workers) < 2 and time.monotonic() < deadline:
            time.sleep(0.2)
            workers = [child for child in psutil.Process(process.pid).children() if child.cpu_times().user > 1.5]
        if stop == "a worker":
            workers[0].kill()
        else:
            process.send_signal(stop)
        errors = process.communicate(timeout=60)[1]  # which waits for all that hold the pipes
    finally:
        process.kill()
    assert len(workers) == 2
    assert process.returncode == status and (stop == signal.SIGKILL or "Traceback" not in errors)
    assert status != 4 or (errors.startswith("Failed: a worker process died") and errors.count("\n") == 1)
