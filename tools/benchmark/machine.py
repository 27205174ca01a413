"""The processor's name and limits."""

import ctypes
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from . import CACHE
from .peers import Runner


@cache
def _library() -> ctypes.CDLL:
    compiler = shutil.which("clang-22") or "cc"
    source, library = Path(__file__).with_name("limits.c"), CACHE / "limits.so"
    flags = ["-O2", "-march=native", "-shared", "-fPIC"]
    subprocess.run([compiler, *flags, source, "-o", library], check=True)
    loaded = ctypes.CDLL(str(library))
    loaded.multiply.argtypes, loaded.multiply.restype = [ctypes.c_int64], ctypes.c_int64
    loaded.scan.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    return loaded


def processor_name() -> str:
    fields = dict(re.findall(r"^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.M))
    name = fields.get("model name", f"part {fields.get('CPU part')}")
    features = [
        f for f in ("avx2", "avx_vnni", "avx512bw", "avx512_vnni") if f in fields.get("flags", "")
    ]
    if "cpu family" in fields:
        features.insert(0, f"family {fields['cpu family']} model {fields['model']}")
    return f"{name} ({', '.join(features)})" if features else name


def multiplier(products: int) -> Runner | None:
    """Makes about that many products on one core, without touching memory."""
    per_iteration = _library().multiply(1)
    if not per_iteration:
        return None
    return Runner(lambda: _library().multiply(products // per_iteration), lambda: np.empty(0))


def bandwidth(size: int) -> float:
    """The rate in GB/s at which one core reads `size` bytes over and over."""
    data = np.ones(size, np.uint8)
    reader = Runner(lambda: _library().scan(data.ctypes.data, size), lambda: data)
    return size / reader.time(15) / 1e6
