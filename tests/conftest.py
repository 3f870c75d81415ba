"""Shared fixtures. Kernels are compiled in tests, unless a test asks for the interpreter."""

import os
from pathlib import Path

import hypothesis
import pytest

from linkwood.runtime import jit
from linkwood.search import choice, tiles
from linkwood.search.walk import TreeIndex
from linkwood.spanning import boruvka, forest, lattice, sieve

os.environ.setdefault("MPLBACKEND", "Agg")
hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _compiled(monkeypatch):
    monkeypatch.setattr(jit, "interpreter_seconds", 0.0)


@pytest.fixture(params=["compiled", "interpreted"])
def both_tiers(request, monkeypatch, _compiled):
    """Run a test twice: on compiled kernels, and as a new process runs a tiny input."""
    if request.param == "interpreted":
        monkeypatch.setattr(jit, "interpreter_seconds", float("inf"))


@pytest.fixture(scope="session")
def data_dir():
    """The folder of public data sets."""
    if not os.environ.get("LINKWOOD_DATA"):
        pytest.skip("set LINKWOOD_DATA to the folder of public data")
    return Path(os.environ["LINKWOOD_DATA"]).resolve()


@pytest.fixture(params=["prim", "tree", "tiles", "sieve"])
def engine(request, monkeypatch):
    """Force each engine in turn, where it applies; small tiles make small inputs use many."""
    monkeypatch.setattr(choice, "SMALL", 1000 if request.param == "prim" else 0)
    monkeypatch.setattr(forest, "UNPRUNED", -1 if request.param == "sieve" else 2)
    monkeypatch.setattr(lattice, "CELLS_PER_ROW", 0)
    monkeypatch.setattr(tiles, "TILE", 70)
    monkeypatch.setattr(sieve, "SIDE", 70)
    monkeypatch.setattr(boruvka, "REGION", 100)
    monkeypatch.setattr(
        choice, "_useful_tree", TreeIndex if request.param == "tree" else lambda _: None
    )
    return request.param
