"""Seeded inputs of every kind, and the public data."""

import os
from pathlib import Path

import numpy as np

KINDS = ("uniform", "clustered", "nested", "grid", "duplicates")


def count(n):
    """A number of rows as job names give it."""
    return f"{n / 1e6:g}M" if n >= 1e6 else f"{n / 1e3:g}k" if n >= 1e3 else str(n)


def points(kind, n, d, seed=0):
    """`n` float64 rows of `d` columns."""
    rng = np.random.default_rng(seed)

    def shared(count, scale):
        return scale * rng.normal(size=(count, d))[rng.integers(count, size=n)]

    def noise(scale=1.0):
        return rng.normal(scale=scale, size=(n, d))

    def line():
        return rng.random((n, 1)) * rng.normal(size=d)

    def giant():
        return noise() * np.where(rng.random((n, 1)) < 0.001, 1e4, 1)

    return {
        "uniform": lambda: rng.random((n, d)),
        "clustered": lambda: shared(50, 10) + noise(),
        "nested": lambda: shared(10, 1000) + shared(30, 30) + shared(10, 1) + noise(0.03),
        "grid": lambda: rng.integers(max(2, round((2 * n) ** (1 / d))), size=(n, d)).astype(float),
        "duplicates": lambda: shared(n // 10, 1),
        "heavy-tails": lambda: rng.standard_cauchy((n, d)),
        "outliers": giant,
        "line": line,
        "sorted": lambda: np.sort(noise().view([("", float)] * d), axis=0).view(float),
    }[kind]()


def embeddings(n, d=384, seed=0):
    """Float32 unit vectors around 200 topics, with a decaying spectrum, as sentence models give."""
    rng = np.random.default_rng(seed)
    spectrum = (1 + np.arange(d, dtype=np.float32)) ** -0.4
    rows = rng.standard_normal((n, d), np.float32)
    rows += rng.standard_normal((200, d), np.float32)[rng.integers(200, size=n)]
    rows = (rows * spectrum) @ np.linalg.qr(rng.standard_normal((d, d), np.float32))[0]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows


def public(name):
    """The path of a public data set. Jobs that call this are skipped without LINKWOOD_DATA."""
    if not os.environ.get("LINKWOOD_DATA"):
        raise FileNotFoundError("set LINKWOOD_DATA to the folder of public data")
    return Path(os.environ["LINKWOOD_DATA"], name)
