"""Trains and quantizes digits.onnx, and saves ten images that it has not seen as images.npy.

Run it in this folder with build/benchmark/environment/bin/python, which tools/benchmark/run sets
up. The data is the test part of UCI's Optical Recognition of Handwritten Digits, by E. Alpaydin
and C. Kaynak, as scikit-learn ships it: 8 by 8 pixels from 0 to 16.
"""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from sklearn.datasets import load_digits
from torch import nn

TRAINING = 1400


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(1, 16, 3, padding=1)
        self.depthwise = nn.Conv2d(16, 16, 3, padding=1, groups=16)
        self.pointwise = nn.Conv2d(16, 16, 1)
        self.classifier = nn.Linear(16 * 4 * 4, 10)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self.conv(x).relu()
        x = x + self.depthwise(x)
        x = torch.maximum(x, self.pointwise(x))
        return self.classifier(nn.functional.avg_pool2d(x, 2).flatten(1))


def train(images: torch.Tensor, labels: torch.Tensor) -> Network:
    torch.manual_seed(0)
    network = Network()
    optimizer = torch.optim.AdamW(network.parameters(), lr=5e-3, weight_decay=0.05)
    for _ in range(40):
        for batch in torch.randperm(len(images)).split(50):
            optimizer.zero_grad()
            noisy = images[batch] + 0.1 * torch.randn_like(images[batch])
            nn.functional.cross_entropy(network(noisy), labels[batch]).backward()
            optimizer.step()
    return network.eval()


def quantize(network: Network, images: torch.Tensor) -> onnx.ModelProto:
    batches = iter([{"x": images.numpy()}])
    reader = type("Reader", (), {"get_next": lambda self: next(batches, None)})()
    with tempfile.TemporaryDirectory() as folder:
        real, quantized = Path(folder, "real.onnx"), Path(folder, "quantized.onnx")
        axes = {"x": {0: "batch"}}
        torch.onnx.export(
            network, (images,), real, input_names=["x"], dynamic_axes=axes, dynamo=False
        )
        quantization.quantize_static(
            real,
            quantized,
            reader,
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
        )
        return onnx.load(quantized)


def use_integers_at_both_ends(graph: onnx.GraphProto) -> None:
    """Takes the pixels as they are, and returns the digit with the scores' codes."""
    graph.initializer.append(numpy_helper.from_array(np.array(1 / 16, np.float32), "pixel_scale"))
    graph.node.insert(0, helper.make_node("DequantizeLinear", ["pixels", "pixel_scale"], ["x"]))
    graph.node.pop()
    graph.node[-1].output[0] = "scores"
    graph.node.append(helper.make_node("ArgMax", ["scores"], ["digit"], axis=1, keepdims=0))
    for field in ("input", "output", "value_info"):
        graph.ClearField(field)
    describe = helper.make_tensor_value_info
    graph.input.append(describe("pixels", TensorProto.UINT8, ["batch", 1, 8, 8]))
    graph.output.append(describe("digit", TensorProto.INT64, ["batch"]))
    graph.output.append(describe("scores", TensorProto.UINT8, ["batch", 10]))


def main() -> None:
    digits = load_digits()
    pixels = digits.images[:, None].astype(np.uint8)
    images = torch.from_numpy(pixels[:TRAINING]) / 16
    model = quantize(train(images, torch.from_numpy(digits.target[:TRAINING])), images)
    use_integers_at_both_ends(model.graph)
    onnx.save(model, "digits.onnx")

    unseen, labels = pixels[TRAINING:], digits.target[TRAINING:]
    np.save("images.npy", unseen[[list(labels).index(digit) for digit in range(10)]])
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    [answers] = onnxruntime.InferenceSession("digits.onnx", options).run(
        ["digit"], {"pixels": unseen}
    )
    print(f"{(answers == labels).sum()} of {len(labels)} unseen digits are right")


if __name__ == "__main__":
    main()
