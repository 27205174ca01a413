"""A decoder layer of SmolLM2-135M's sizes, with random weights, quantized by torchao."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn
from torch_mlir import fx
from torchao import quantization as q

WIDTH, HIDDEN, HEADS, KEY_HEADS, HEAD_SIZE = 576, 1536, 9, 3, 64
INT4 = {"weight_dtype": torch.int4}
SCHEMES: dict[str, Callable[[], Any]] = {
    "int4 weight-only": lambda: q.IntxWeightOnlyConfig(granularity=q.PerGroup(32), **INT4),
    "8da4w": lambda: q.Int8DynamicActivationIntxWeightConfig(
        weight_granularity=q.PerGroup(32), **INT4
    ),
    "dynamic int8": q.Int8DynamicActivationInt8WeightConfig,
}


class DecoderLayer(nn.Module):
    def __init__(self, tokens: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.RMSNorm(WIDTH, 1e-5) for _ in range(2))
        self.query, self.key, self.value, self.output = (
            nn.Linear(WIDTH, heads * HEAD_SIZE, bias=False)
            for heads in (HEADS, KEY_HEADS, KEY_HEADS, HEADS)
        )
        self.gate, self.up = (nn.Linear(WIDTH, HIDDEN, bias=False) for _ in range(2))
        self.down = nn.Linear(HIDDEN, WIDTH, bias=False)
        frequencies = 1e5 ** -(torch.arange(0, HEAD_SIZE, 2) / HEAD_SIZE)
        angles = torch.outer(torch.arange(tokens), frequencies).repeat(1, 2)
        self.cos, self.sin = nn.Buffer(angles.cos()), nn.Buffer(angles.sin())
        self.mask = nn.Buffer(torch.full((tokens, tokens), -1e30).triu(1))

    def rotate(self, x: torch.Tensor) -> torch.Tensor:
        first, second = x.chunk(2, -1)
        return x * self.cos + torch.cat([-second, first], -1) * self.sin

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        normal = self.norms[0](x)
        query, key, value = (
            layer(normal).unflatten(-1, (-1, HEAD_SIZE)).transpose(1, 2)
            for layer in (self.query, self.key, self.value)
        )
        key, value = (t.repeat_interleave(HEADS // KEY_HEADS, 1) for t in (self.rotate(key), value))
        scores = self.rotate(query) @ key.mT / HEAD_SIZE**0.5 + self.mask
        x = x + self.output((scores.softmax(-1) @ value).transpose(1, 2).flatten(2))
        normal = self.norms[1](x)
        return x + self.down(nn.functional.silu(self.gate(normal)) * self.up(normal))


def save(scheme: str, tokens: int, path: Path) -> None:
    torch.manual_seed(0)
    model, x = DecoderLayer(tokens).eval(), torch.randn(1, tokens, WIDTH)
    q.quantize_(model, SCHEMES[scheme]())
    exported = torch.export.export(model, (x,)).run_decompositions()
    module = fx.export_and_import(exported, output_type="linalg-on-tensors")
    path.with_suffix(".mlir").write_text(str(module))
    np.savez(path, x=x.numpy(), expected=model(x).detach().numpy())


def save_all(folder: Path) -> None:
    """Saves torch-mlir's linalg for each scheme and length, with an input and its result."""
    folder.mkdir(parents=True, exist_ok=True)
    for scheme in SCHEMES:
        for tokens, length in [(1, "1 token"), (128, "128 tokens")]:
            save(scheme, tokens, folder / f"{scheme}, {length}")
