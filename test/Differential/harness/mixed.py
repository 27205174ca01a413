"""Programs that mix quant_ops with upstream's ops, mostly under sizes that stay dynamic.

Every sum is of small multiples of a power of two, so every result must be exact.
"""

import numpy as np

from . import control, operands, tensors
from .program import tensor
from .scope import SIZES, Scope

STEPS = [
    tensors.cast,
    tensors.arithmetic,
    tensors.arithmetic,
    tensors.extract_slice,
    tensors.extract_slice,
    tensors.insert,
    tensors.insert_slice,
    tensors.insert_pad,
    tensors.insert_into_itself,
    tensors.pad,
    tensors.concat,
    tensors.collapse,
    tensors.expand,
    tensors.transpose,
    tensors.broadcast,
    tensors.reduce,
    tensors.reduce_indices,
    tensors.partial_write,
    tensors.partial_write,
    tensors.quantize,
    tensors.quantize_dynamic,
    tensors.matmul,
    tensors.conv,
]
CONTROL = [control.branch, control.call, control.call, control.loop, control.loop]
CONTROL += [control.growing_loop] * 2
WRITES = [tensors.insert, tensors.insert_into_itself, tensors.arithmetic]
MAX_DEPTH, MAX_ELEMENTS = 2, 300
PIPELINE = "--quant-ops-to-linalg-pipeline"


def add(s, x):
    if x.data.size > MAX_ELEMENTS:
        shape = [min(size, 4) for size in x.shape]
        x = tensors.extracted(s, s.real(x), shape, [1] * len(shape))
    s.values.append(x)


def add_step(s):
    step = s.c.pick("step", STEPS + CONTROL * (s.depth < MAX_DEPTH))
    if step in STEPS:
        x = s.real(s.take())
        y = step(s, x)
        if y.name == x.name:
            s.taken.discard(x.name)
        add(s, y)
        return
    results = step(s, extend)
    for x in results:
        add(s, x)
    # A write shows whether two results share a buffer.
    if s.c.chance("write to a result"):
        add(s, s.c.pick("write", WRITES)(s, s.real(s.c.pick("written", results))))


def extend(s):
    for _ in range(s.c.pick("inner steps", [0, 1, 1, 2, 2])):
        add_step(s)


def choose_commands(p):
    c = p.choices
    p.has_dynamic_sizes = not c.chance("static", 8)
    p.flags = ["--no-specialize"] * (not c.chance("specialized", 5))
    p.flags += ["--threads=2"] * c.chance("two threads", 6)
    p.passes = c.pick("passes", [[]] * 4 + [[PIPELINE], [f"{PIPELINE}=raise=true"]])


def mixed(p):
    choose_commands(p)
    c, s = p.choices, Scope(p, has_more_formats=p.choices.chance("more formats", 3))
    shape = [operands.size(c, "size", SIZES[:-1]) for _ in range(c.pick("rank", [1, 2, 2, 3]))]
    data = np.float32(c.data.randint(-9, 10, shape))
    s.values.append(p.argument(tensor(data, "f32", p.open_sizes(data))))
    for _ in range(c.pick("steps", [1, 2, 3, 4, 5, 5, 6, 6, 7, 8])):
        add_step(s)
    results = list({x.name: x for x in s.values if x.name not in s.taken}.values())
    results += [s.take() for _ in range(c.pick("more results", [0, 1, 2]) or not results)]
    for x in results:
        if x.scheme and c.chance("codes"):
            p.output(operands.storage_of(p, x))
        elif c.chance("returned view", 6):
            p.output(tensors.extract_slice(s, s.real(x)))
        else:
            p.output(s.real(x))
