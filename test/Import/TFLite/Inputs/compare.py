"""Checks that seeded models give the same bits as in TFLite Micro."""

import argparse
import itertools
import shlex
import subprocess
import sys

import numpy as np
from model import Model, schema
from ops import FAMILIES
from tflite_micro.python.tflite_micro.runtime import Interpreter

NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items()}


def compare(m, path, runners):
    """Yields a line for each output that differs."""
    m.save(path)
    oracle = Interpreter.from_file(path, arena_size=1 << 22)
    for i, x in enumerate(m.inputs):
        array = m.random(x.shape, x.dtype)
        oracle.set_input(array, i)
        np.save(f"x{i}.npy", array)
    oracle.invoke()
    flags = [f"--input=x{i}.npy" for i in range(len(m.inputs))]
    flags += [f"--output=y{i}.npy" for i in range(len(m.graph.outputs))]
    for runner in runners:
        subprocess.run([*shlex.split(runner), path, *flags], check=True)
        for i, number in enumerate(m.graph.outputs):
            found, wanted = np.load(f"y{i}.npy"), oracle.get_output(i)
            if found.dtype != wanted.dtype or not np.array_equal(found, wanted):
                op = next(op for op in m.graph.operators if number in op.outputs)
                name = NAMES[m.root.operatorCodes[op.opcodeIndex].builtinCode]
                yield f"{runner}: t{number}, of {name}, differs in {np.sum(found != wanted)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runners", nargs="+", help="commands that behave as quant-run does")
    parser.add_argument("--families", default=",".join(f.__name__ for f in FAMILIES))
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    families = [{f.__name__: f for f in FAMILIES}[name] for name in options.families.split(",")]
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    failed = False
    for family, dtype, seed in itertools.product(families, ("int8", "int16"), seeds):
        m = Model([seed, np.dtype(dtype).itemsize])
        family(m, dtype)
        path = f"{family.__name__}-{dtype}-{seed}.tflite"
        print(path, flush=True)
        for line in compare(m, path, options.runners):
            print(" ", line)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
