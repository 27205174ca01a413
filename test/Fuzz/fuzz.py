"""Builds the fuzzers of the sanitize preset, and runs them from seeds that the tests provide.

The tests in build/ must have run once. Crashes are left in build-sanitize/fuzz/NAME.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build-sanitize"
MAX_SIZE = 16384
# MLIR's libraries are not instrumented, and do not undo what its headers poison.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "allow_user_poisoning=0:detect_container_overflow=0"}


def seeds(name):
    if name != "mlir":
        return [path.read_bytes() for path in (ROOT / "build/test").rglob(f"*.{name}")]
    texts = [path.read_text() for path in (ROOT / "test").rglob("*.mlir")]
    lines = [line for text in texts for line in text.splitlines(True) if "//" not in line]
    functions = "".join(lines).split("func.func ")
    return [f"func.func {text}".encode() for text in functions if "quant_ops." in text]


def fuzz(name, seconds):
    subprocess.run(["cmake", "--build", BUILD, "--target", f"{name}-fuzzer"], check=True)
    corpus = BUILD / "fuzz" / name / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(name)):
        if len(seed) <= MAX_SIZE:
            (corpus / f"seed{number}").write_bytes(seed)
    flags = [f"-max_total_time={seconds}", f"-max_len={MAX_SIZE}", "-timeout=20", "-verbosity=0"]
    command = [BUILD / "bin" / f"{name}-fuzzer", "corpus", *flags, "-print_final_stats=1"]
    return subprocess.run(command, cwd=corpus.parent, env=ENVIRONMENT).returncode


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", default=["npy", "onnx", "tflite", "mlir"], metavar="NAME")
parser.add_argument("--seconds", type=int, default=600, help="for each fuzzer (600)")
options = parser.parse_args()
sys.exit(any([fuzz(name, options.seconds) for name in options.only]))
