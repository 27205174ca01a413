"""A file of another format gets a line that says what it is, and none of its bytes."""

import gzip
import pickle
import subprocess
from pathlib import Path

TOOLS = [["quant-opt"], ["quant-compile", "-o", "model.o"], ["quant-run"]]
IMPORTER = ["quant-translate", "--import-onnx"]
REST = bytes(range(128, 256))


def expect(commands, content, message):
    Path("model").write_bytes(content)
    for command in commands:
        done = subprocess.run([*command, "model"], capture_output=True, encoding="ascii")
        assert done.returncode == 1 and done.stderr.count("\n") == 1, done
        assert done.stderr.startswith(f"error: model: this is {message}"), done


for content, message in [
    (b"\x14\0\0\0ORTM", "a model in ONNX Runtime's own format"),
    (b"\x1c\0\0\0ET12", "an ExecuTorch program"),
    (b"GGUF\3\0\0\0", "a GGUF file"),
    # This length starts with the byte that an ONNX model starts with.
    ((264).to_bytes(8, "little") + b'{"weight":', "a safetensors file"),
    (b"PK\3\4", "a zip archive"),
    (b"\x89HDF\r\n", "an HDF5 file"),
    (gzip.compress(b"module {}"), "compressed with gzip"),
    (b"\x7fELF\2\1", "an ELF file"),
    (b"version https://git-lfs", "a Git LFS pointer"),
]:
    expect([*TOOLS, IMPORTER], content + REST, message)

expect(TOOLS[:1], b"\x1c\0\0\0TFL3" + REST, "a TFLite model; convert it with quant-translate")
expect([IMPORTER], b"\x1c\0\0\0TFL3" + REST, "TFLite, not ONNX")

for content in [pickle.dumps({}), b"\x89PNG\r\n\x1a\n", b"RIFF\0\0\0\0WAVE", b'"<\0\1', REST]:
    start = content[:8].hex().upper()
    expect(
        TOOLS, content, f"a binary file, not MLIR, ONNX or TFLite; it starts with the bytes {start}"
    )

# Any byte may be in a comment or a string.
text = b'// \xe9\1\nmodule attributes {a.b = "\xff\1"} {}\0\0'
subprocess.run(["quant-opt"], input=text, check=True, stdout=subprocess.DEVNULL)
