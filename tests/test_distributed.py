"""A cluster of two worker processes against one machine, edge for edge and bit for bit."""

import os
import signal
import subprocess
import sys
import time

import naive
import numpy as np
import pandas as pd
import psutil
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import linkwood as lw
from linkwood.api.forests import forest_of, is_distributed
from linkwood.distributed import cells, pairs, tasks
from linkwood.distributed.connect import connect, local_client
from linkwood.distributed.parts import Parts
from linkwood.space.inputs import as_space
from linkwood.spanning.forest import spanning_forest
from linkwood.spanning.kruskal import Edges
from linkwood.spanning.sieve import joined_forest

da = pytest.importorskip("dask.array")
dd = pytest.importorskip("dask.dataframe")
pytestmark = pytest.mark.xdist_group("dask")

UNEVEN = (0, 1, 170, 0, 29, 400, 0)


@pytest.fixture(scope="module")
def client():
    with local_client(2, 1) as client:
        yield client


def chunked(points, sizes=None):
    sizes = sizes or -(-len(points) // 3)
    return da.from_array(points, chunks=(sizes, -1), name=False)


def assert_same(client, data, local, metric=None, parameters=None, **options):
    whole, expected = forest_of(local, metric, parameters or {}, **options)
    space, forest = forest_of(data, metric, parameters or {}, client=client, **options)
    assert_array_equal(forest.codes, expected.codes)
    assert_array_equal(forest.keys, expected.keys)
    assert_array_equal(forest.cores, expected.cores)
    assert_array_equal(space.heights(forest.keys), whole.heights(expected.keys))
    assert (space.n, space.names, space.metric) == (whole.n, whole.names, whole.metric)


@pytest.mark.parametrize("shape", naive.SHAPES)
@pytest.mark.parametrize(("d", "min_samples"), [(2, 1), (20, 1), (20, 4)])
def test_two_forests_join_as_kruskal_joins_them(shape, d, min_samples):
    points = naive.awkward(shape, 260, d)
    space, split = as_space(points), 97
    matrix = naive.reachability(naive.squared_distances(points), min_samples)
    cores = spanning_forest(space, min_samples).cores
    sides = np.arange(260) < split
    edges, keys = naive.kruskal(np.where(sides[:, None] == sides, matrix, np.inf))
    known = Edges(keys, edges @ [1 << 32, 1])
    joined = joined_forest(space, split, known, np.zeros(260) if cores is None else cores)
    edges, keys = naive.kruskal(matrix)
    assert_array_equal(joined.keys, keys)
    assert_array_equal(joined.codes, edges @ [1 << 32, 1])


@pytest.mark.parametrize("shape", ["blobs", "grid", "duplicates", "chain", "nested"])
@pytest.mark.parametrize("d", [2, 12])
def test_ties_and_duplicates_in_uneven_and_empty_blocks(client, shape, d):
    points = naive.awkward(shape, 600, d)
    assert_same(client, chunked(points, UNEVEN), points)


@pytest.mark.parametrize(("shape", "min_samples"), [("grid", 2), ("duplicates", 9), ("blobs", 170)])
@pytest.mark.parametrize("d", [2, 12])
def test_core_distances_are_global(client, shape, d, min_samples):
    points = naive.awkward(shape, 600, d)
    assert_same(client, chunked(points, UNEVEN), points, min_samples=min_samples)


@pytest.mark.parametrize("d", [2, 12])
def test_sample_weights(client, d):
    points = naive.awkward("grid", 300, d)
    weights = np.random.default_rng(0).choice([0, 0.1, 1, 5], 300, p=[0.4, 0.4, 0.15, 0.05])
    assert_same(client, chunked(points), points, min_samples=4, weights=weights)


@pytest.mark.parametrize("d", [1, 12])
def test_tiny_inputs_and_one_repeated_point(client, d):
    for points in (np.ones((1, d)), naive.awkward("grid", 3, d), np.ones((90, d))):
        assert_same(client, points, points, "euclidean")
    assert_same(client, points, points, min_samples=90)
    assert_same(client, points, points, min_samples=91)


def test_sixteen_cells_send_only_their_undecided_points(client, monkeypatch):
    points, sent = naive.awkward("uniform", 60_000, 2), []
    deliver = tasks.Tasks.deliver

    def counting(self, parcels, stage):
        post = deliver(self, parcels, stage)
        sent.append(sum(size for each in post.values() for _, size, _ in each))
        return post

    monkeypatch.setattr(tasks.Tasks, "deliver", counting)
    assert_same(client, chunked(points, 3750), points)
    dealt, *rounds = sent
    assert dealt > points.nbytes > 2 * max(rounds)


def test_many_waves_of_pairs(client, monkeypatch):
    monkeypatch.setattr(pairs, "WAVE_SIDE", 2)
    points = naive.awkward("grid", 500, 12)
    assert_same(client, chunked(points, 100), points, min_samples=3)


def _one_odd_block(value):
    points = naive.awkward("decimals", 240, 3)
    points[-1, 0] = value
    return points


def _counts(scale=1, offset=0):
    return np.random.default_rng(0).integers(1, 5, (240, 12)) * scale + offset


FITTED = {
    "huge": ("euclidean", _one_odd_block(1e200), {}),
    "tiny": ("euclidean", _one_odd_block(1e-300) * 1e-8, {}),
    "integers": ("euclidean", _counts(offset=2**62), {}),
    "float32": ("cosine", naive.awkward("blobs", 240, 12).astype(np.float32), {}),
    "V": ("seuclidean", naive.awkward("decimals", 240, 3) + 1e3, {}),
    "VI": ("mahalanobis", naive.awkward("decimals", 240, 3) + 1e3, {}),
    "given V": ("seuclidean", _counts(), {"V": np.arange(1, 13)}),
    "categories": ("hamming", np.sort(_counts(0.3) * np.arange(240)[:, None] // 20, 0) / 7, {}),
    "one NaN": ("nan_euclidean", _one_odd_block(np.nan), {}),
    "SciPy's": ("canberra", _counts(), {}),
    "sparse": ("cosine", sparse.csr_array(_counts() // 4 + np.eye(12)[0]), {}),
}


@pytest.mark.parametrize("case", FITTED)
def test_a_metric_is_fitted_to_all_blocks(client, case):
    metric, points, parameters = FITTED[case]
    assert_same(client, points, points, metric, parameters)


def test_a_function_gets_the_lower_row_first(client):
    points = _counts()[:60]
    assert_same(client, points, points, lambda a, b: abs(2.0 * a - b).sum())


def test_frames_keep_their_names(client):
    places = np.random.default_rng(0).uniform(-80, 80, (200, 2)).round()
    frame = pd.DataFrame(places, [f"p{i:03}" for i in range(200)], ["lon", "lat"]).assign(note="x")
    assert_same(client, dd.from_pandas(frame, 3), frame, "haversine")
    numbered = frame.reset_index(drop=True)
    assert_same(client, dd.from_pandas(numbered, 3), numbered, "haversine")


def test_workers_read_parquet_files(client, tmp_path):
    frame = pd.DataFrame(naive.awkward("grid", 200, 2), columns=["x", "y"])
    paths = [tmp_path / f"{i}.parquet" for i in range(3)]
    for path, rows in zip(paths, [slice(0, 50), slice(0, 0), slice(50, 200)], strict=True):
        frame[rows].to_parquet(path, index=False)
    assert_same(client, Parts(pd.read_parquet, paths), frame)
    frame[["y", "x"]].to_parquet(paths[2], index=False)
    with pytest.raises(ValueError, match=r"2\.parquet does not have the columns"):
        lw.mst(Parts(pd.read_parquet, paths), client=client)


def test_the_command_hands_a_folder_to_a_scheduler(client, tmp_path):
    frame = pd.DataFrame(naive.awkward("blobs", 90, 2), columns=["x", "y"])
    frame.insert(0, "id", [f"p{i}" for i in range(90)])
    for part in range(3):
        frame[30 * part : 30 * part + 30].to_parquet(tmp_path / f"{part}.parquet", index=False)
    command = [sys.executable, "-m", "linkwood", "hdbscan", tmp_path]
    spread = subprocess.check_output([*command, "--scheduler", client.scheduler.address])
    assert spread == subprocess.check_output(command)
    assert len(spread.splitlines()) == 91


def test_the_public_calls(client):
    points = naive.awkward("blobs", 400, 2)
    data = chunked(points)
    for method in ("single", "genie"):
        assert_array_equal(lw.cluster(data, method, client=client), lw.cluster(points, method))
    with client.as_current():
        ours, expected = lw.hdbscan(data), lw.hdbscan(points)
    assert_array_equal(ours.labels, expected.labels)
    assert_array_equal(ours.probabilities, expected.probabilities)
    with pytest.raises(ValueError, match="points"):
        ours.predict(points)
    space = forest_of(data, None, {}, client=client)[0]
    with pytest.raises(ValueError, match="on Dask workers"):
        space.distances(np.arange(2), np.arange(2))
    with pytest.raises(ValueError, match="one machine"):
        lw.cluster(data, "ward")


def test_a_dask_array_needs_no_client():
    points = naive.awkward("grid", 200, 2)
    assert_array_equal(lw.mst(chunked(points)).edges, lw.mst(points).edges)


def test_a_bad_row_is_named_by_its_global_number(client):
    points = naive.awkward("uniform", 600, 3)
    points[[431, 599]] = 0
    with pytest.raises(ValueError, match="row 431 is all zeros"):
        lw.mst(chunked(points, 100), "cosine", client=client)
    points[250, 2] = np.nan
    with pytest.raises(ValueError, match=r"row 250, column 2 is missing"):
        lw.mst(chunked(points, UNEVEN), client=client)
    frame = pd.DataFrame(points, [f"p{i:03}" for i in range(600)], ["x", "y", "z"])
    with pytest.raises(ValueError, match=r"row 'p250', column 'z' is missing"):
        lw.mst(dd.from_pandas(frame, 4), client=client)
    table = np.ones((600, 2), object)
    table[577, 1] = "n/a"
    with pytest.raises(ValueError, match=r"row 577, column 1 is text"):
        lw.mst(chunked(table), client=client)


@pytest.mark.parametrize(
    ("data", "metric", "message"),
    [
        (np.zeros((0, 3)), None, "no rows"),
        (np.ones((4, 3, 2)), None, "3 dimensions"),
        (np.arange(6.0), None, "1-D array could be points"),
        (1 - np.eye(4), None, "could be points or distances"),
        (1 - np.eye(4), "precomputed", "one machine"),
    ],
)
def test_inputs_that_are_refused(client, data, metric, message):
    with pytest.raises(ValueError, match=message):
        lw.mst(da.from_array(data, chunks=2), metric, client=client)


def _wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_ctrl_c_cancels_our_tasks_and_spares_the_users(client, monkeypatch):
    points = naive.awkward("grid", 600, 12)
    data = client.persist(chunked(points, 50))

    def interrupt(stage, done, total):
        if stage == "Joining pairs of blocks":
            raise KeyboardInterrupt

    monkeypatch.setattr(tasks, "report", interrupt)
    with pytest.raises(KeyboardInterrupt) as held:  # its traceback keeps the futures alive
        lw.mst(data, client=client)
    _wait_until(lambda: not any("linkwood" in str(k) for k in [*client.cluster.scheduler.tasks]))
    assert held.traceback
    assert_array_equal(client.compute(data).result(), points)


def test_tasks_keep_to_one_thread(client):
    def threads():
        from threadpoolctl import threadpool_info

        from linkwood.runtime.threads import thread_count

        blas = [each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"]
        return thread_count(), min(blas)

    with tasks.Tasks(client) as job:
        assert job.gather([job.submit(threads)], "") == [(1, 1)]
    assert set(client.run(os.getenv, "MALLOC_MMAP_THRESHOLD_").values()) == {str(9 << 20)}
    assert "MALLOC_MMAP_THRESHOLD_" not in os.environ


def test_the_cluster_listens_on_loopback_alone(client):
    processes = [psutil.Process(pid) for pid in [os.getpid(), *client.run(os.getpid).values()]]
    sockets = [each for process in processes for each in process.net_connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    with connect(scheduler=client.scheduler.address) as second:
        assert second.nthreads() == client.nthreads()
    with pytest.raises(ValueError, match="not both"), connect(client.scheduler.address, 2):
        pass


def test_one_machine_does_not_load_dask():
    code = (
        "import sys, linkwood; linkwood.mst([[0, 1], [2, 5], [3, 3]]); print('dask' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
    assert is_distributed(chunked(np.ones((3, 2))), None)
    assert not is_distributed(pd.DataFrame({"to_delayed": [1]}), None)


@pytest.mark.parametrize(("d", "moment"), [(2, "Joining blocks"), (12, "Joining pairs of blocks")])
def test_a_killed_worker_costs_only_time(client, monkeypatch, d, moment):
    client.wait_for_workers(2, timeout=60)
    points, killed = naive.awkward("grid", 900, d), []

    def kill_once(stage, done, total):
        if stage == moment and done and not killed:
            held = client.has_what()
            killed.append(client.run(os.getpid)[max(held, key=lambda each: len(held[each]))])
            os.kill(killed[0], signal.SIGKILL)

    monkeypatch.setattr(tasks, "report", kill_once)
    monkeypatch.setattr(cells, "report", kill_once)
    assert_same(client, points, points, min_samples=3)
    assert not psutil.pid_exists(killed[0])
