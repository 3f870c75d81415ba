"""Times Linkwood beside its peers: ``python -m benchmarks --help``."""
