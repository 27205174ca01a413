"""Shows that the seeded programs can fail: plants each fault in a copy of the project in turn."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build" / "planted"
# What is wrong, the file under lib/, the right and the wrong text, and the kinds to run.
FAULTS = [
    (
        "unsigned codes are sign-extended",
        "Numerics/Scalars.cpp",
        "isUnsigned ? b.createOrFold<arith::ExtUIOp>",
        "isUnsigned ? b.createOrFold<arith::ExtSIOp>",
        "dequantize",
    ),
    (
        "ties round away from zero",
        "Numerics/Codes.cpp",
        "Value code = math::RoundEvenOp",
        "Value code = math::RoundOp",
        "quantize",
    ),
    (
        "double rounding ignores the sign",
        "Numerics/Multiplier.cpp",
        "constant(-kLeadingOne)",
        "constant(kLeadingOne)",
        "requantize",
    ),
    (
        "the first packed element is in the highest bits",
        "Lowering/Operand.cpp",
        "byte, position % perByte,",
        "byte, Index(perByte - 1) - position % perByte,",
        "dequantize",
    ),
    (
        "tuned code pads with the code 0",
        "CPU/Kernels/KernelEmitter.cpp",
        "padding = createZero(b, operandType);",
        "padding = op.getZeroPoint() ? arith::SubIOp::create(b, createZero(b, operandType), "
        "resizeInteger(b, op.getZeroPoint(), operandType)) : createZero(b, operandType);",
        "conv layer",
    ),
    (
        "the last, partial tile of rows is skipped",
        "CPU/Kernels/Microkernel.cpp",
        "if (*total % height)",
        "if (*total % height < 0)",
        "matmul layer",
    ),
    (
        "a transposed kernel is read from one tap too early",
        "Lowering/Phases.cpp",
        "(taps - 1) * step + first",
        "(taps - 1) * step",
        "conv_transpose",
    ),
    (
        "the channel axis does not follow a transpose",
        "Transforms/Storage/Layouts.cpp",
        "PerChannelAttr::get(type.getContext(), axis)}",
        "PerChannelAttr::get(type.getContext(), std::min<int64_t>(dim, rank - 1))}",
        "storage_ops network",
    ),
    (
        "a maximum of unsigned codes is signed",
        "Numerics/Scalars.cpp",
        "isMax ? AtomicRMWKind::maxu",
        "isMax ? AtomicRMWKind::maxs",
        "network unified",
    ),
    (
        "a bias at another scale enters the accumulator",
        "Transforms/Fusion/FuseQDQ.cpp",
        "code.second != accumulation.getScale(channel)",
        "code.second == 0",
        "network",
    ),
]


def build():
    command = [COPY / "tools" / "dev", "build", "quant-opt", "quant-run"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def first_failure(kinds):
    command = [sys.executable, Path(__file__).with_name("differential.py"), "--seeds=0:300"]
    command += [f"--bin={COPY}/build/bin", f"--failures={COPY}/failures", "--shrink=0"]
    command += ["--max-failures=1", "--kind", *kinds.split()]
    lines = subprocess.run(command, capture_output=True, text=True).stdout.splitlines()
    return lines[0].split("/failures/")[1][:100] if lines[0].startswith("FAIL") else None


def main():
    for part in ("docs", "include", "lib", "tools", "test"):
        shutil.copytree(ROOT / part, COPY / part, dirs_exist_ok=True)
    shutil.copy(ROOT / "CMakeLists.txt", COPY)
    missed = 0
    for what, name, right, wrong, kinds in FAULTS:
        path = COPY / "lib" / name
        text = path.read_text()
        if text.count(right) != 1:
            sys.exit(f"lib/{name} no longer has `{right}` just once; plant this fault anew")
        try:
            path.write_text(text.replace(right, wrong))
            build()
        finally:
            path.write_text(text)
        failure = first_failure(kinds)
        missed += failure is None
        print(f"{what}: {failure or 'MISSED'}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
