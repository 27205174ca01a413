"""Recurrent layers, Einsum, STFT and the ops that search, against NumPy."""

import numpy as np
from graph import Graph, codes, normal, quantize_dynamically

STEPS, BATCH, WIDTH, HIDDEN = 5, 3, 6, 4


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def scan(step, inputs, states, lengths, is_reversed):
    """Returns the first state after each step, and the last states."""
    outputs = np.zeros((STEPS, BATCH, HIDDEN))
    for time in range(STEPS)[:: -1 if is_reversed else 1]:
        runs = (time < lengths)[:, None]
        states = np.where(runs, step(inputs[time], *states), states)
        outputs[time] = states[0] * runs
    return outputs, *states


def lstm(r, peepholes, prepare=lambda h: h):
    def step(row, h, c):
        i, o, f, candidate = np.split(row + prepare(h) @ r.T, 4, 1)
        c = sigmoid(f + peepholes[2] * c) * c + sigmoid(i + peepholes[0] * c) * np.tanh(candidate)
        return sigmoid(o + peepholes[1] * c) * np.tanh(c), c

    return step


def gru(r, bias, resets_late):
    def step(row, h):
        z, reset, candidate = np.split(row, 3, 1)
        recalled = np.split(h @ r.T + bias, 3, 1)
        z, reset = sigmoid(z + recalled[0]), sigmoid(reset + recalled[1])
        early = np.split((reset * h) @ r.T + bias, 3, 1)[2]
        return [
            z * h + (1 - z) * np.tanh(candidate + (reset * recalled[2] if resets_late else early))
        ]

    return step


def expect_directions(g, names, directions):
    for number, (name, *parts) in enumerate(zip(names, *directions, strict=True)):
        g.expect(name, np.stack(parts, int(number == 0)))


g, x, lengths = Graph(), normal(STEPS, BATCH, WIDTH), np.int32([5, 2, 4])
h, c, zeros = normal(2, BATCH, HIDDEN), normal(2, BATCH, HIDDEN), np.zeros((2, BATCH, HIDDEN))
w, r = normal(2, 4 * HIDDEN, WIDTH), normal(2, 4 * HIDDEN, HIDDEN)
b, p, full = normal(2, 2, 4 * HIDDEN), normal(2, 3, HIDDEN), np.full(BATCH, STEPS)
g.input("x", x), g.input("lengths", lengths), g.input("h", h), g.input("c", c)
operands = "x", w, r, b.reshape(2, -1), "lengths", "h", "c", p.reshape(2, -1)
names = g.op("LSTM", *operands, outputs=3, hidden_size=HIDDEN, direction="bidirectional")
rows = [x @ w[i].T + b[i].sum(0) for i in (0, 1)]
expect_directions(
    g, names, [scan(lstm(r[i], p[i]), rows[i], [h[i], c[i]], lengths, i) for i in (0, 1)]
)
w3, r3, b3 = w[:1, : 3 * HIDDEN], r[:1, : 3 * HIDDEN], b[0, :, : 3 * HIDDEN]
for late, direction in (0, "forward"), (1, "reverse"):
    attributes = {"hidden_size": HIDDEN, "linear_before_reset": late, "direction": direction}
    names = g.op("GRU", "x", w3, r3, b3.reshape(1, -1), outputs=2, **attributes)
    step = gru(r3[0], b3[1], late)
    expect_directions(g, names, [scan(step, x @ w3[0].T + b3[0], zeros[:1], full, late)])

w8, r8, scale = (
    codes(np.int8, 1, WIDTH, 4 * HIDDEN) // 2,
    codes(np.int8, 1, HIDDEN, 4 * HIDDEN) // 2,
    0.01,
)
parameters = [np.float32([scale]), np.int8([0])] * 2
operands = "x", w8, r8, b[:1].reshape(1, -1), "", "", "", "", *parameters
names = g.op("com.microsoft.DynamicQuantizeLSTM", *operands, outputs=3, hidden_size=HIDDEN)
step = lstm(r8[0].T * scale, np.zeros(3), quantize_dynamically)
rows = quantize_dynamically(x) @ w8[0] * scale + b[0].sum(0)
expect_directions(g, names, [scan(step, rows, zeros, full, False)])
g.check()
g.arrays["lengths"] = np.int32([5, 6, 4])
g.fails("(from input 'lengths') must be from 0 to the number of steps")

g, arrays = Graph(), {"a": normal(2, 3, 4), "b": normal(2, 4, 5), "s": normal(4, 4)}
for name, array in arrays.items():
    g.input(name, array)
for equation, names in {
    "bij, bjk -> bki": "ab",
    "...ij,jk": "as",
    "ii->i": "s",
    "ijk->": "a",
    "bij,jj,bjk->ik": "asb",
}.items():
    want = np.einsum(equation, *(arrays[name].astype(float) for name in names))
    g.expect(g.op("Einsum", *names, equation=equation), want)
g.check()
g.expect(g.op("Einsum", "a", equation="ij->i"), [])
g.fails("the equation 'ij->i' does not suit an input of shape")

g, signal, window = Graph(), normal(2, 37, 1), normal(12)
frames = np.lib.stride_tricks.sliding_window_view(signal[..., 0], 12, 1)[:, ::5].astype(float)
for operands, sides, want in [
    ([window], 1, np.fft.rfft(frames * window)),
    (["", 12], 0, np.fft.fft(frames)),
]:
    y = g.op("STFT", g.input("signal", signal), 5, *operands, onesided=sides)
    g.expect(y, np.stack([want.real, want.imag], -1))
g.check()
g.arrays["signal"], g.shapes["signal"] = signal[:, :11], [2, "samples", 1]
g.fails("is shorter than a frame of 12")

# Of equal values, the first comes first.
g, x = Graph(), np.round(normal(3, 40, 2))
g.input("x", x), g.input("k", np.int64([7]))
for largest, count in (1, "k"), (0, [7]):
    order = np.argsort(-x if largest else x, 1, kind="stable")[:, :7]
    values, indices = g.op("TopK", "x", count, outputs=2, axis=1, largest=largest)
    g.expect(values, np.take_along_axis(x, order, 1)), g.expect(indices, order)
g.expect(g.op("NonZero", "x"), np.nonzero(x))
g.expect(g.op("NonZero", g.op("Greater", "x", 99.0)), np.zeros((3, 0), np.int64))
g.check()
g.arrays["k"] = np.int64([41])
g.fails("must be from 0 to the size of the axis (40)")
