"""Hard surroundings: threads, forks, shared and broken caches, Ctrl-C, and too little memory."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import naive
import numpy as np
import pytest
import threadpoolctl
from numpy.testing import assert_array_equal

import linkwood as lw
from linkwood.runtime import jobs, memory, threads
from linkwood.space import tables

RENUMBER = """
import numpy as np
from linkwood.tree.cuts import by_first_appearance
print(by_first_appearance(np.arange(5000)[::-1])[-1])
"""
"""A program that needs one small compiled kernel."""


def start(code, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes)


def run(code, **variables):
    """What a new process prints, and whether it compiled."""
    out, errors = start(code, **variables).communicate(timeout=120)
    assert "Traceback" not in errors
    return out.strip(), "compiling" in errors


def edges_of(seed):
    return lw.mst(naive.awkward("blobs", *[(40_000, 2), (2000, 50)][seed % 2], seed)).edges


@pytest.fixture(scope="module")
def expected():
    return [edges_of(seed) for seed in range(4)]


def test_calls_from_several_threads(expected):
    before = threadpoolctl.threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal(list(pool.map(edges_of, range(4))), expected)
    assert threadpoolctl.threadpool_info() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_fork(expected):
    def compare():
        np.testing.assert_equal([edges_of(0), edges_of(1)], expected[:2])

    child = multiprocessing.get_context("fork").Process(target=compare, daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_under_joblib():
    inputs = [naive.awkward("blobs", 5000, 2, seed) for seed in range(2)]
    trees = joblib.Parallel(2)(joblib.delayed(lw.cluster)(points) for points in inputs)
    for tree, points in zip(trees, inputs, strict=True):
        assert_array_equal(tree.linkage, lw.cluster(points).linkage)


def test_thread_limits_are_honoured(monkeypatch):
    with threadpoolctl.threadpool_limits(1):
        assert threads.thread_count() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert threads.thread_count() == 1
    with jobs.Job(threads=3):
        assert threads.thread_count() == 3


def test_two_processes_fill_one_cache_and_damage_is_mended(tmp_path):
    both = [start(RENUMBER, NUMBA_CACHE_DIR=tmp_path) for _ in range(2)]
    assert [each.communicate(timeout=120)[0] for each in both] == ["4999\n"] * 2
    assert run(RENUMBER, NUMBA_CACHE_DIR=tmp_path) == ("4999", False)
    (entry,) = tmp_path.glob("*/*")
    entry.write_bytes(entry.read_bytes()[:-100])
    assert run(RENUMBER, NUMBA_CACHE_DIR=tmp_path) == ("4999", True)


def test_no_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    assert run(RENUMBER, NUMBA_CACHE_DIR=tmp_path / "file" / "cache") == ("4999", True)


def test_an_upgrade_of_a_callee_outdates_the_cache(tmp_path):
    shutil.copytree(Path(lw.__file__).parent, tmp_path / "linkwood")
    variables = {"NUMBA_CACHE_DIR": tmp_path / "cache", "PYTHONPATH": tmp_path}
    assert run(RENUMBER, **variables) == ("4999", True)
    with open(tmp_path / "linkwood/runtime/sets.py", "a") as source:
        source.write("# a later release\n")
    assert run(RENUMBER, **variables) == ("4999", True)
    assert len(list(tmp_path.glob("cache/*/*"))) == 1


def test_a_tiny_first_run_loads_nothing_heavy(tmp_path):
    code = f"""
import sys, linkwood as lw
from linkwood.runtime import jit
jit.interpreter_seconds = 60
labels = lw.cluster({naive.TWELVE.tolist()}).cut(k=2)
heavy = {{"numba", "pandas", "scipy", "matplotlib", "sklearn", "dask"}}
print(labels.sum(), heavy & set(sys.modules))
"""
    assert run(code, NUMBA_CACHE_DIR=tmp_path) == ("1 set()", False)


def test_no_command_compiles_for_twelve_rows(tmp_path):
    np.save(tmp_path / "rows.npy", naive.TWELVE)
    lines = ["cluster -k 2 --method ward", "hdbscan", "dbscan --eps 1", "bisect -k 2", "mst"]
    lines += ["explain", "heatmap -o out.png", "view -o out.html"]
    code = f"""
import os, sys
from linkwood.cli import main
from linkwood.runtime import jit
jit.interpreter_seconds = 60
os.chdir({str(tmp_path)!r})
print(sum(main([*line.split(), "rows.npy"]) for line in {lines}), "numba" in sys.modules)
"""
    assert run(code)[0].endswith("\n0 False")


@pytest.mark.parametrize(
    "call",
    [
        "lw.cluster(rng.random((300_000, 200)))",
        "lw.cluster(rng.random((300_000, 40)), metric='canberra')",
        "lw.cluster(rng.random((100_000, 30)), 'centroid')",
        "lw.cluster(rng.random((600_000, 2)), 'average')",
    ],
)
def test_ctrl_c_stops_a_job_of_minutes(call):
    child = start(f"""
import signal, numpy as np, linkwood as lw
from linkwood.runtime import jobs
signal.signal(signal.SIGINT, signal.default_int_handler)
class Bar:
    task_ids = [0]
    def update(self, task, description, **_):
        if description.startswith(("Comparing", "Merging", "Measuring distances")):
            print("busy", flush=True)
    def stop(self):
        pass
jobs._new_bar, rng = Bar, np.random.default_rng(0)
try:
    with jobs.Job(progress=True):
        {call}
except KeyboardInterrupt:
    raise SystemExit(130)
""")
    try:
        assert child.stdout.readline() == "busy\n"
        child.send_signal(signal.SIGINT)
        child.communicate(timeout=30)
    finally:
        child.kill()
    assert child.returncode == 130


def test_progress_goes_to_standard_error(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    points = naive.awkward("uniform", 50_000, 2)
    lw.cluster(points, progress=False)
    assert capsys.readouterr() == ("", "")
    lw.cluster(points, progress=True)
    out, errors = capsys.readouterr()
    assert not out
    assert "━" in errors


def test_a_containers_limit_counts(tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("300000000\n")
    monkeypatch.setattr(memory, "_CONTAINER_LIMITS", [tmp_path / "limit"])
    with pytest.raises(MemoryError, match=r"needs 1\.6 GB"):
        lw.cluster(naive.awkward("uniform", 20_000, 2), "weighted")


def test_too_many_points_for_the_memory_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 10**9)
    with pytest.raises(MemoryError, match="GB"):
        lw.cluster(np.broadcast_to(np.float32(1), (10**9, 3)))


def test_too_many_rows_are_refused():
    with pytest.raises(ValueError, match="the limit is"):
        lw.cluster(np.broadcast_to(1.0, (tables.MAX_ROWS + 1, 2)))
