"""Every tool refuses what is past a limit, and leaves its output file as it was."""

import subprocess
from pathlib import Path

TOOLS = [["quant-opt", "-o", "old"], ["quant-compile", "-o", "old"], ["quant-run", "--output=old"]]


def returning(type_):
    return (
        f"func.func @main() -> {type_} {{\n%0 = tensor.empty() : {type_}\nreturn %0 : {type_}\n}}"
    )


def chain(sigil, first, link, count):
    """A program with aliases that each name the one before, as {} in `link`."""
    lines = [f"{sigil}a{i + 1} = {link.format(f'{sigil}a{i}')}\n" for i in range(count)]
    main = f"func.func @main() attributes {{a.b = {sigil}a{count}}} {{ return }}"
    return "".join([f"{sigil}a0 = {first}\n", *lines, main])


CHAINS = [
    ("!", "i32", "tuple<{}>"),
    ("!", "i32", "() ->\n{}"),
    ("#", "unit", "[{}]"),
    ("#", "unit", "{{a = {}}}"),
    ("#", "loc(unknown)", "loc(callsite({} at unknown))"),
]
TOO_DEEP = "types, attributes or locations nest deeper than the limit of 4096"


def run(command, text):
    Path("old").write_text("old")
    Path("program.mlir").write_text(text, encoding="utf-8")
    return subprocess.run([*command, "program.mlir"], capture_output=True, text=True)


for text, message in [
    (
        "\nmodule attributes {a.b = " + "[" * 10**6,
        "mlir:2: brackets nest deeper than the limit of 256",
    ),
    ("!t = " + "tuple<" * 10**5, "brackets nest deeper than the limit of 256"),
    ("module {" * 10**5, "brackets nest deeper than the limit of 256"),
    ("#m = affine_map<(d) -> (" + "-" * 10**6 + "d)>", "more operators than the limit of 1024"),
    ("#m = affine_map<(d) -> (d" + " floordiv d" * 10**5 + ")>", "more operators than the limit"),
    (returning("tensor<" + "1x" * 33 + "f32>"), "mlir:2:6: error: rank 33 is over the limit of 32"),
    (
        returning(f"tensor<{2**32}x{2**32}xi8>"),
        "the element count is over the limit of 17179869184",
    ),
    (
        "%0 = arith.constant dense_resource<b> : tensor<2xf32>\n"
        '{-# dialect_resources: { builtin: { b: "0x040000000000803F" } } #-}',
        "takes 8 bytes, but its resource has 4",
    ),
    (
        "%0 = arith.constant dense_resource<b> : tensor<2xindex>\n"
        '{-# dialect_resources: { builtin: { b: "0x080000000100000000000000" } } #-}',
        "takes 16 bytes, but its resource has 8",
    ),
    *((chain(*kind, 10**5), TOO_DEEP) for kind in CHAINS),
    ("func.func", "expected"),
]:
    for command in TOOLS:
        done = run(command, text)
        assert done.returncode == 1 and message in done.stderr, (command, done.stderr[:300])
        assert Path("old").read_text() == "old"

# Brackets in strings and comments do not nest, and a byte-order mark is not text.
fine = f"\ufeff// {'(' * 300}\r\n"
fine += f'module attributes {{a.b = "\\"{"[" * 300}"}} {{{returning("tensor<1xi8>")}}}'
for command in TOOLS:
    done = run(command, fine)
    assert done.returncode == 0, (command, done.stderr)

# Long chains work below the limit, and a new name for an alias does not nest.
for text in [*(chain(*kind, 2000) for kind in CHAINS), chain("!", "i32", "{}", 10**4)]:
    for command in [*TOOLS[:2], ["quant-run"]]:
        done = run(command, text)
        assert done.returncode == 0, (command, done.stderr[:300])

# Bytecode nests without brackets too.
Path("deep.mlir").write_text(chain(*CHAINS[0], 5000))
subprocess.run(["mlir-opt", "deep.mlir", "--emit-bytecode", "-o", "deep.mlirbc"], check=True)
for command in TOOLS:
    done = subprocess.run([*command, "deep.mlirbc"], capture_output=True, text=True)
    assert done.returncode == 1 and TOO_DEEP in done.stderr, (command, done.stderr[:300])

done = run(TOOLS[2], returning(f"tensor<{2**33}xf32>"))
assert done.returncode == 1 and "the limit is 17179869184" in done.stderr, done

for tool in ("quant-opt", "quant-run", "quant-compile", "quant-translate"):
    version = subprocess.check_output([tool, "--version"], text=True)
    assert "quant-ops version 0." in version and "LLVM version 22." in version, version
