"""Times quant-ops beside other runtimes, and checks every result."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build" / "bin"
# Models and layers that take long to make are kept here between runs.
CACHE = Path(os.environ.get("QUANT_OPS_BENCHMARK_CACHE", ROOT / "build" / "benchmark"))
