"""SciPy's and scikit-learn's own tests, on our stand-ins. `peer_suites` lists the excused ones."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import scipy.cluster.hierarchy
import sklearn

import linkwood

SCIPY = scipy.cluster.hierarchy.__package__  # a package of its own from SciPy 1.18 on
OLDEST = scipy.__version__.startswith("1.15.")  # it has fewer tests
SKLEARN = "bisect_k_means dbscan feature_agglomeration hdbscan hierarchical optics"
SUITES = {
    "scipy": ([f"{SCIPY}.tests.test_hierarchy"], 95 if OLDEST else 100),
    "sklearn": ([f"sklearn.cluster.tests.test_{name}" for name in SKLEARN.split()], 250),
    "estimator checks": (["peer_suites"], 250),
}
"""The modules of each suite, and how many of its tests must reach our code and pass."""


@pytest.mark.parametrize("suite", SUITES)
def test_the_peers_own_tests_pass(suite, tmp_path):
    modules, least = SUITES[suite]
    paths = map(str, [Path(__file__).parent, Path(linkwood.__file__).parents[1]])
    environment = {"PYTHONPATH": os.pathsep.join(paths), "SKLEARN_RUN_FLOAT32_TESTS": "1"}
    options = ["-q", "--tb=short", "-Wignore", "-p", "peer_suites", "-p", "no:cacheprovider"]
    options += [f"--rootdir={Path(sklearn.__file__).parents[1]}", "--pyargs"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *modules],
        cwd=tmp_path,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-8000:] + run.stderr[-2000:]
    assert int(re.search(r"(\d+) passed", run.stdout)[1]) >= least
