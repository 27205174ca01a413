"""Convolutional networks with random weights, in the shapes of well-known ones."""

from collections.abc import Callable
from typing import Any

import torch
import torchvision
from torch import nn

from .resnet18 import photographs


def _block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> Any:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU())


def _classifier(inputs: int, classes: int) -> Any:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(inputs, classes))


class _Branches(nn.Module):  # type: ignore[misc]
    """Gives the input to each branch, and adds or concatenates their results."""

    def __init__(self, adds: bool, *branches: Any) -> None:
        super().__init__()
        self.adds, self.branches = adds, nn.ModuleList(branches)

    def forward(self, x: Any) -> Any:
        results = [branch(x) for branch in self.branches]
        return results[0] + results[1] if self.adds else torch.cat(results, 1)


def _unet_level(width: int, depth: int) -> Any:
    below = nn.Sequential(
        nn.MaxPool2d(2),
        _block(width, 2 * width),
        _unet_level(2 * width, depth - 1) if depth > 1 else nn.Identity(),
        # The quantizer fails on the bias of a grouped one.
        nn.ConvTranspose2d(2 * width, width, 4, stride=2, padding=1, groups=4, bias=False),
    )
    both = _Branches(False, nn.Identity(), below)
    return nn.Sequential(both, _block(2 * width, width), _block(width, width))


def _unet() -> Any:
    return nn.Sequential(_block(3, 16), _unet_level(16, 3), nn.Conv2d(16, 4, 1))


def _person_detector() -> Any:
    """MobileNetV1 at a quarter of its width, as in MLPerf Tiny, with more classes to compare."""
    layers, width = [_block(3, 8, stride=2)], 8
    for outputs in [16, 32, 32, 64, 64, *[128] * 6, 256, 256]:
        stride = 2 if outputs > width > 8 else 1
        layers += [_block(width, width, 3, stride, groups=width), _block(width, outputs, 1)]
        width = outputs
    return nn.Sequential(*layers, _classifier(width, 10))


def _resnet8() -> Any:
    """The image classifier of MLPerf Tiny."""
    layers = [_block(3, 16)]
    for inputs, outputs, stride in (16, 16, 1), (16, 32, 2), (32, 64, 2):
        main = nn.Sequential(_block(inputs, outputs, 3, stride), _block(outputs, outputs)[:2])
        skip = nn.Conv2d(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()
        layers += [_Branches(True, main, skip), nn.ReLU()]
    return nn.Sequential(*layers, _classifier(64, 10))


def _silu(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> Any:
    return nn.Sequential(*_block(inputs, outputs, kernel, stride)[:2], nn.SiLU())


def _csp(inputs: int, outputs: int, count: int = 1, has_shortcuts: bool = False) -> Any:
    half = outputs // 2
    pairs = [nn.Sequential(_silu(half, half), _silu(half, half, 3)) for _ in range(count)]
    if has_shortcuts:
        pairs = [_Branches(True, pair, nn.Identity()) for pair in pairs]
    both = _Branches(False, nn.Sequential(_silu(inputs, half), *pairs), _silu(inputs, half))
    return nn.Sequential(both, _silu(outputs, outputs))


class _Yolox(nn.Module):  # type: ignore[misc]
    """YOLOX-Tiny. A 6×6 convolution stands for its slices and the 3×3 one that follows them, and
    the results of its three heads are brought to one size."""

    def __init__(self, w: int = 24) -> None:
        super().__init__()
        pools = [nn.MaxPool2d(size, 1, size // 2) for size in (5, 9, 13)]
        self.stages = nn.ModuleList(
            [
                nn.Sequential(
                    *[nn.Conv2d(3, w, 6, 2, 2), nn.BatchNorm2d(w), nn.SiLU()],
                    *[_silu(w, 2 * w, 3, 2), _csp(2 * w, 2 * w, 1, True)],
                    *[_silu(2 * w, 4 * w, 3, 2), _csp(4 * w, 4 * w, 3, True)],
                ),
                nn.Sequential(_silu(4 * w, 8 * w, 3, 2), _csp(8 * w, 8 * w, 3, True)),
                nn.Sequential(
                    *[_silu(8 * w, 16 * w, 3, 2), _silu(16 * w, 8 * w)],
                    *[_Branches(False, nn.Identity(), *pools), _silu(32 * w, 16 * w)],
                    *[_csp(16 * w, 16 * w), _silu(16 * w, 8 * w)],
                ),
            ]
        )
        self.up = nn.ModuleList(
            [nn.Sequential(_csp(16 * w, 8 * w), _silu(8 * w, 4 * w)), _csp(8 * w, 4 * w)]
        )
        self.shrink = nn.ModuleList(_silu(n * w, n * w, 3, 2) for n in (4, 8))
        self.down = nn.ModuleList(_csp(n * w, n * w) for n in (8, 16))
        self.heads = nn.ModuleList(self._head(n * w, 4 * w) for n in (4, 8, 16))

    @staticmethod
    def _head(inputs: int, width: int) -> Any:
        towers = [
            nn.Sequential(_silu(width, width, 3), _silu(width, width, 3), nn.Conv2d(width, n, 1))
            for n in (5, 80)
        ]
        return nn.Sequential(_silu(inputs, width), _Branches(False, *towers))

    def forward(self, x: Any) -> Any:
        large, middle, small = [x := stage(x) for stage in self.stages]
        middle = self.up[0](torch.cat([nn.functional.interpolate(small, None, 2), middle], 1))
        levels = [self.up[1](torch.cat([nn.functional.interpolate(middle, None, 2), large], 1))]
        for shrink, down, beside in zip(self.shrink, self.down, (middle, small), strict=True):
            levels.append(down(torch.cat([shrink(levels[-1]), beside], 1)))
        results = [head(level) for head, level in zip(self.heads, levels, strict=True)]
        pooled = [nn.functional.max_pool2d(results[i], 4 >> i) for i in (0, 1)]
        return torch.cat([*pooled, results[2]], 1)


OWN: dict[str, Callable[[], Any]] = {
    "unet": _unet,
    "person-detector": _person_detector,
    "resnet8": _resnet8,
    "yolox": _Yolox,
}


def make(name: str, size: int) -> Any:
    """One of `OWN`, or of torchvision's. Its batch norms are set from photographs of this size,
    without which its activations would vanish."""
    torch.manual_seed(0)
    module = OWN[name]() if name in OWN else torchvision.models.get_model(name)
    for layer in module.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        module.train()(torch.from_numpy(photographs(size)))
    return module
