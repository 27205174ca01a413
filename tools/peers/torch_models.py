"""Quantized PyTorch models, and their linalg as torch-mlir writes it."""

import torch
from torch import nn
from torch_mlir import fx
from torchao.quantization import pt2e
from torchao.quantization.pt2e import quantize_pt2e, quantizer

aten = torch.ops.aten
LAYERS = (
    aten.conv1d.default,
    aten.conv2d.default,
    aten.conv_transpose2d.input,
    aten.linear.default,
)


class EveryLayer(quantizer.Quantizer):
    """Activations per tensor in uint8, weights per channel in int8."""

    def annotate(self, model: torch.fx.GraphModule) -> torch.fx.GraphModule:
        activation = quantizer.QuantizationSpec(
            torch.uint8, pt2e.MinMaxObserver, 0, 255, torch.per_tensor_affine
        )
        for node in model.graph.nodes:
            if node.target in LAYERS:
                axis = int(node.target == aten.conv_transpose2d.input)
                weight = quantizer.QuantizationSpec(
                    torch.int8,
                    pt2e.PerChannelMinMaxObserver,
                    -127,
                    127,
                    torch.per_channel_symmetric,
                    axis,
                )
                node.meta["quantization_annotation"] = quantizer.QuantizationAnnotation(
                    {node.args[0]: activation, node.args[1]: weight}, _annotated=True
                )
        return model

    def validate(self, model: torch.fx.GraphModule) -> None:
        """Every graph is acceptable."""


def network() -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(3, 4, 3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Conv2d(4, 6, 3, padding=1, groups=2),
        nn.ReLU6(),
        nn.Conv2d(6, 6, 3, stride=2, padding=1, groups=6),
        nn.ConvTranspose2d(6, 2, 3, stride=2, padding=1, output_padding=1),
        nn.Flatten(),
        nn.Linear(32, 5),
    )


def with_pt2e(model: nn.Module, x: torch.Tensor) -> nn.Module:
    prepared = quantize_pt2e.prepare_pt2e(
        torch.export.export(model.eval(), (x,)).module(), EveryLayer()
    )
    prepared(x)
    return quantize_pt2e.convert_pt2e(prepared)


class FromCodes(nn.Module):
    """Takes int8 codes, and makes quantized tensors of them and of its weights."""

    def forward(
        self, x: torch.Tensor, w: torch.Tensor, scales: torch.Tensor, zero_points: torch.Tensor
    ) -> torch.Tensor:
        image = torch._make_per_tensor_quantized_tensor(x, 0.02, 3).dequantize()
        weight = torch._make_per_channel_quantized_tensor(w, scales, zero_points, 0).dequantize()
        return nn.functional.conv2d(image, weight, padding=1, groups=2)


def to_linalg(model: nn.Module, *inputs: torch.Tensor) -> str:
    return str(fx.export_and_import(model, *inputs, output_type="linalg-on-tensors"))
