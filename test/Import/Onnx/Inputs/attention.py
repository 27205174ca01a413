"""Each spelling of attention, and rotary embeddings, against NumPy."""

import numpy as np
from graph import Graph, codes, normal, rng


def split(x, heads):
    return x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def merge(x):
    return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)


def weigh(q, k, bias=0, scale=None, cap=0, sink=-np.inf):
    scores = q.astype(float) @ k.repeat(q.shape[1] // k.shape[1], 1).swapaxes(2, 3)
    scores *= scale or q.shape[3] ** -0.5
    weights = np.exp((cap * np.tanh(scores / cap) if cap else scores) + bias)
    return weights / np.maximum(weights.sum(3, keepdims=True) + np.exp(sink), 1e-300)


def attend(q, k, v, *args, **options):
    return weigh(q, k, *args, **options) @ v.repeat(q.shape[1] // v.shape[1], 1)


def hide(is_seen, penalty=-np.inf):
    return np.where(is_seen, 0, penalty)


def causal(queries, keys):
    return hide(np.tri(queries, keys, keys - queries))


def rotate(x, cos, sin, interleaved=False):
    """`cos` and `sin` have the axes of the batch, the tokens and the pairs."""
    pairs, y = cos.shape[-1], x.copy()
    first = slice(0, 2 * pairs, 2) if interleaved else slice(pairs)
    second = slice(1, 2 * pairs, 2) if interleaved else slice(pairs, 2 * pairs)
    turned = (x[..., first] + 1j * x[..., second]) * (cos + 1j * sin)[:, None]
    y[..., first], y[..., second] = turned.real, turned.imag
    return y


def expect_all(g, names, arrays):
    for name, array in zip(names, arrays, strict=True):
        g.expect(name, array)


q, k, v = normal(2, 4, 3, 16), normal(2, 2, 3, 16), normal(2, 2, 3, 16)
old_k, old_v = normal(2, 2, 5, 16), normal(2, 2, 5, 16)
all_k, all_v = np.concatenate([old_k, k], 2), np.concatenate([old_v, v], 2)
cos, sin = normal(12, 8), normal(12, 8)
positions = rng.integers(0, 12, (2, 3))

# ONNX's ops. One query sees no key, and gives zeros.
g, mask, bias = Graph(opset=24), rng.random((2, 1, 3, 8)) < 0.7, normal(3, 3)
mask[1, 0, 1] = False
for name, array in {"q": q, "k": k, "v": v, "old_k": old_k, "old_v": old_v, "mask": mask}.items():
    g.input(name, array)
names = g.op("Attention", "q", "k", "v", "mask", "old_k", "old_v", outputs=3)
expect_all(g, names, [attend(q, all_k, all_v, hide(mask)), all_k, all_v])
g.expect(
    g.op("Attention", "q", "k", "v", is_causal=1, scale=0.1), attend(q, k, v, causal(3, 3), 0.1)
)
names = g.op("Attention", "q", "k", "v", bias, outputs=4, qk_matmul_output_mode=3)
expect_all(g, names[::3], [attend(q, k, v, bias), weigh(q, k, bias)])
y = g.op(
    "Attention",
    g.input("m", merge(q)),
    merge(k),
    merge(v),
    q_num_heads=4,
    kv_num_heads=2,
    softcap=1.5,
)
g.expect(y, merge(attend(q, k, v, cap=1.5)))
y = g.op("Attention", "q", "old_k", "old_v", "", "", "", g.input("n", np.int64([4, 2])))
g.expect(y, attend(q, old_k, old_v, hide(np.arange(5) < np.reshape([4, 2], (2, 1, 1, 1)))))
y = g.op("Attention", "q", "old_k", "old_v", left_window_size=1, right_window_size=2)
g.expect(y, attend(q, old_k, old_v, hide(np.tri(3, 5, 2) - np.tri(3, 5, -2))))
names = g.op("Attention", "q", all_k, all_v, "mask", outputs=4, qk_matmul_output_mode=3)
g.expect(names[3], weigh(q, all_k, hide(mask)))
g.input("p", positions)
g.expect(g.op("RotaryEmbedding", "q", cos, sin, "p"), rotate(q, cos[positions], sin[positions]))
angles = normal(2, 3, 4), normal(2, 3, 4)
y = g.op("RotaryEmbedding", "m", *angles, num_heads=4, interleaved=1, rotary_embedding_dim=8)
g.expect(y, merge(rotate(q, *angles, interleaved=True)))
y = g.op("com.microsoft.RotaryEmbedding", "m", "p", cos, sin)
g.expect(y, merge(rotate(q, cos[positions], sin[positions])))
y = g.op("com.microsoft.RotaryEmbedding", "q", [7], cos, sin, interleaved=1)
g.expect(y, rotate(q, cos[None, 7:10], sin[None, 7:10], interleaved=True))
g.check()
g.arrays["p"] = positions + 12
g.fails("(from input 'p') is outside the 12 rows of cos_cache")

# ONNX Runtime's ops for encoders, with each form of padding.
g, x, w, b = Graph(), normal(2, 5, 24), normal(24, 96) / 4, normal(96)
g.input("x", x)
parts = [split(part, 2) for part in np.split(x @ w + b, 3, 2)]
keys = np.arange(5) + np.zeros((2, 1, 1, 1), int)
counts, firsts = np.reshape([5, 3], (2, 1, 1, 1)), np.reshape([1, 0], (2, 1, 1, 1))
for name, padding, is_seen in [
    ("counts", np.int32([5, 3]), keys < counts),
    ("ranges", np.int32([5, 3, 1, 0]), (keys < counts) & (keys >= firsts)),
    ("flags", np.int32(keys < counts)[:, 0, 0], keys < counts),
]:
    y = g.op("com.microsoft.Attention", "x", w, b, g.input(name, padding), num_heads=2)
    g.expect(y, merge(attend(*parts, hide(is_seen, -10000))))
past = normal(2, 2, 2, 4, 16)
present = np.concatenate([past, parts[1:]], 3)
operands = "x", w, b, "", g.input("past", past)
names = g.op("com.microsoft.Attention", *operands, outputs=2, num_heads=2, unidirectional=1)
expect_all(g, names, [merge(attend(parts[0], *present, causal(5, 9))), present])

x8, w8 = codes(np.uint8, *x.shape), codes(np.uint8, *w.shape)
operands = g.input("x8", x8), w8, b, 0.01, 0.004, "counts", np.uint8(120), np.uint8(130)
real = [split(part, 2) for part in np.split((x8 - 120.0) @ (w8 - 130.0) * 4e-5 + b, 3, 2)]
y = g.op("com.microsoft.QAttention", *operands, num_heads=2)
g.expect(y, merge(attend(*real, hide(keys < counts, -10000))))

inputs = [g.input(f"part{i}", part) for i, part in enumerate(np.split(x @ w, 3, 2))]
bias = normal(1, 2, 5, 5)
y = g.op("com.microsoft.MultiHeadAttention", *inputs, b, "flags", bias, num_heads=2, scale=0.3)
g.expect(y, merge(attend(*parts, hide(keys < counts, -10000) + bias, 0.3)))
operands = *inputs, b, "", "", g.input("past_k", past[0]), g.input("past_v", past[1])
names = g.op("com.microsoft.MultiHeadAttention", *operands, outputs=3, num_heads=2)
expect_all(g, names, [merge(attend(parts[0], *present)), *present])
g.check()
g.arrays["x"], g.shapes["x"] = x[:, :, :23], [2, 5, "width"]
g.fails("cannot multiply")


# Attention in a branch, whose result is on the heap.
g, taken, other = Graph(opset=24), Graph(prefix="then"), Graph(prefix="else")
taken.expect(taken.op("Attention", g.input("q", q), k, v), [])
other.expect(other.op("Neg", "q"), [])
y = g.op("If", g.input("flag", np.array([True])), then_branch=taken, else_branch=other)
g.expect(y, attend(q, k, v))
g.check()


def grouped(lasts, total, old_k, old_v, is_packed=False, rotates=False, **attributes):
    """`lasts` has the position of each entry's last token. The caches are padded with zeros."""
    g, count = Graph(), q.shape[2]
    at = np.reshape(lasts, (2, 1)) + np.arange(1 - count, 1)
    turn = (lambda x: rotate(x, cos[at], sin[at])) if rotates else (lambda x: x)
    caches = []
    for old, new in (old_k, turn(k)), (old_v, v):
        caches.append(np.pad(old, [(0, 0), (0, 0), (0, max(total - old.shape[2], 0)), (0, 0)]))
        for entry in 0, 1:
            caches[-1][entry][:, at[entry]] = new[entry]
    inputs = [merge(q), merge(k), merge(v)]
    inputs = [np.concatenate(inputs, 2)] if is_packed else inputs
    names = [g.input(f"x{i}", array) for i, array in enumerate(inputs)] + [""] * 2 * is_packed
    names += [g.input("past_k", old_k), g.input("past_v", old_v), g.input("lasts", np.int32(lasts))]
    names += [np.int32(total), *[cos, sin] * rotates]
    heads = {"num_heads": 4, "kv_num_heads": 2, "do_rotary": int(rotates)}
    outputs = g.op("com.microsoft.GroupQueryAttention", *names, outputs=3, **heads, **attributes)
    distance = at[:, None, :, None] - np.arange(caches[0].shape[2])
    bias = hide((distance >= 0) & (distance < attributes.get("local_window_size", 99)))
    sink = 0 if "smooth_softmax" in attributes else -np.inf
    y = attend(turn(q), *caches, bias, cap=attributes.get("softcap", 0), sink=sink)
    expect_all(g, outputs, [merge(y), *caches])
    return g


grouped([2, 2], 3, old_k[:, :, :0], old_v[:, :, :0], rotates=True).check()
grouped([7, 7], 8, old_k, old_v, is_packed=True, rotates=True, local_window_size=4).check()
grouped([7, 7], 8, old_k, old_v, softcap=2.0, smooth_softmax=1).check()
# A cache with room keeps its size, and each entry of the batch has its own length.
g = grouped([6, 4], 7, normal(2, 2, 11, 16), normal(2, 2, 11, 16), rotates=True)
g.check()
g.arrays["lasts"] = np.int32([6, 7])
g.fails("(from input 'lasts') plus 1 must count the new tokens and those before them")
