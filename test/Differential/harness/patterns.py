"""Runs a program's passes as their public patterns, under upstream's drivers."""

from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "TransformOps" / "Inputs" / "families.mlir"
FAMILIES = {
    "--convert-linalg-to-quant-ops": ["raise"],
    "--convert-linalg-to-quant-ops=excess-precision": ["raise_narrow_sums"],
    "--quant-ops-fuse-qdq": ["fuse_qdq"],
    "--quant-ops-fuse-qdq=excess-precision": ["excess_precision"],
    "--quant-ops-share-qparams": ["share_qparams"],
    "--quant-ops-quantize-activations": ["quantize_activations"],
    "--quant-ops-quantize-activations=per-row": ["quantize_rows"],
    "--quant-ops-quantize-activations=block-size=32": ["quantize_blocks"],
    "--convert-quant-ops-to-linalg": ["lower"],
    "--quant-ops-to-linalg-pipeline": ["fuse_qdq", "share_qparams", "lower"],
    "--quant-ops-to-linalg-pipeline=raise=true": ["raise", "fuse_qdq", "share_qparams", "lower"],
}


def replace_passes(program):
    passes = [f"--transform-preload-library=transform-library-paths={SCRIPT}"]
    for flag in program.passes or ["--convert-quant-ops-to-linalg"]:
        entries = FAMILIES.get(flag, [])
        passes += [f"--transform-interpreter=entry-point={name}" for name in entries] or [flag]
    program.passes = passes
