"""Fetches or makes the whole models, and quantizes them with ONNX Runtime's own tools."""

import shutil
import tempfile
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from . import CACHE
from .layer import Array
from .resnet18 import photographs

Inputs = dict[str, Array]
TOKENS = 128
TEXT = (
    "A lighthouse keeper climbs the stairs each evening to wind the clockwork that turns the lens. "
    "Ships far out at sea count the flashes, and from their rhythm know which coast they are near. "
    "When fog hides the light, a horn takes over, and the keeper stays awake until morning. "
) * 4


@dataclass
class Model:
    write: Callable[[Path], None]
    # Several examples, of which the first is timed.
    examples: Callable[[], list[Inputs]]
    is_trained_classifier: bool = False
    is_timed: bool = True
    # Writes the model as it was before it was quantized.
    write_float: Callable[[Path], None] | None = None


def _images(size: int = 224) -> list[Inputs]:
    return [{"image": image[None]} for image in photographs(size)]


def _tokens(repository: str, names: list[str]) -> list[Inputs]:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.enable_truncation(TOKENS)
    tokenizer.no_padding()
    examples = []
    for text in (TEXT, TEXT.split(". ")[1]):
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        arrays = [ids, np.ones_like(ids), np.zeros_like(ids)]
        examples.append(dict(zip(names, arrays, strict=False)))
    return examples


def _export(module: Any, example: Inputs, path: Path, axes: dict[int, str]) -> None:
    import torch

    warnings.simplefilter("ignore")
    torch.onnx.export(
        module.eval(),
        tuple(map(torch.from_numpy, example.values())),
        path,
        input_names=list(example),
        output_names=["output"],
        dynamic_axes={name: axes for name in example},
        opset_version=17,
        dynamo=False,
    )


def _pretrained(name: str) -> Any:
    import timm

    return timm.create_model(name, pretrained=True)


def _with_statistics(module: Any) -> Any:
    """Sets the batch norms of a random network, without which its activations would vanish."""
    import torch

    for layer in module.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 1.0
    with torch.no_grad():
        module.train()(torch.from_numpy(photographs()))
    return module


def _random(name: str) -> Any:
    import torch
    import torchvision

    torch.manual_seed(0)
    return _with_statistics(torchvision.models.get_model(name))


def _unet() -> Any:
    import torch
    from torch import nn

    def block(inputs: int, outputs: int) -> list[Any]:
        return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.BatchNorm2d(outputs), nn.ReLU()]

    class Level(nn.Module):
        def __init__(self, width: int, depth: int) -> None:
            super().__init__()
            self.below = nn.Sequential(
                nn.MaxPool2d(2),
                *block(width, 2 * width),
                Level(2 * width, depth - 1) if depth > 1 else nn.Identity(),
                # The quantizer fails on the bias of a grouped one.
                nn.ConvTranspose2d(2 * width, width, 4, stride=2, padding=1, groups=4, bias=False),
            )
            self.merge = nn.Sequential(*block(2 * width, width), *block(width, width))

        def forward(self, x: Any) -> Any:
            return self.merge(torch.cat([x, self.below(x)], 1))

    torch.manual_seed(0)
    return _with_statistics(nn.Sequential(*block(3, 16), Level(16, 3), nn.Conv2d(16, 4, 1)))


def _float(make: Callable[[], Any], size: int, path: Path) -> None:
    _export(make(), _images(size)[0], path, {0: "batch"})


def _reader(examples: list[Inputs]) -> Any:
    remaining = iter(examples)
    return type("Reader", (), {"get_next": lambda self: next(remaining, None)})()


def _static(make: Callable[[], Any], form: str, size: int, path: Path) -> None:
    from onnxruntime import quantization as q

    with tempfile.TemporaryDirectory() as folder:
        exported, prepared = Path(folder, "float.onnx"), Path(folder, "prepared.onnx")
        _float(make, size, exported)
        q.quant_pre_process(exported, prepared, skip_symbolic_shape=True)
        q.quantize_static(
            prepared,
            path,
            _reader(_images(size)),
            quant_format=q.QuantFormat[form],
            per_channel=True,
            activation_type=q.QuantType.QUInt8,
            weight_type=q.QuantType.QInt8,
            # That form's quantizer fails on a channel whose weights are all near zero.
            extra_options={"MinimumRealRange": 1e-3} if form == "QOperator" else {},
        )


def _vision(make: Callable[[], Any], form: str = "QDQ", size: int = 224, **traits: bool) -> Model:
    write, write_float = partial(_static, make, form, size), partial(_float, make, size)
    return Model(write, partial(_images, size), write_float=write_float, **traits)


def _minilm(path: Path) -> None:
    from huggingface_hub import hf_hub_download
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        # The quantizer writes beside its input.
        source = shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), folder)
        quantize_dynamic(source, path, per_channel=True, weight_type=QuantType.QInt8)


def _minilm_examples() -> list[Inputs]:
    return _tokens("Xenova/all-MiniLM-L6-v2", ["input_ids", "attention_mask", "token_type_ids"])


def _minilm_static(activations: str, path: Path) -> None:
    from huggingface_hub import hf_hub_download
    from onnxruntime import quantization as q

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "model.onnx")
        model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
        # Its own opset has no scales for each channel.
        onnx.save(onnx.version_converter.convert_version(model, 21), source)
        q.quantize_static(
            source,
            path,
            _reader(_minilm_examples()),
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            activation_type=q.QuantType[activations],
            weight_type=q.QuantType.QInt8,
        )


def _gpt2_examples() -> list[Inputs]:
    return _tokens("distilbert/distilgpt2", ["input_ids"])


def _distilgpt2(path: Path) -> None:
    import torch
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
    from transformers import AutoModelForCausalLM

    class Logits(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = AutoModelForCausalLM.from_pretrained(
                "distilbert/distilgpt2", attn_implementation="eager"
            )

        def forward(self, ids: Any) -> Any:
            return self.model(ids, attention_mask=torch.ones_like(ids), use_cache=False).logits

    with tempfile.TemporaryDirectory() as folder:
        _export(Logits(), _gpt2_examples()[0], Path(folder, "m.onnx"), {0: "batch", 1: "tokens"})
        model = onnx.load(Path(folder, "m.onnx"))
    _split_gemms(model.graph)
    quantizer = MatMulNBitsQuantizer(model, block_size=32, is_symmetric=True)
    quantizer.process()
    onnx.save(quantizer.model.model, path)


def _split_gemms(graph: onnx.GraphProto) -> None:
    """GPT-2's layers are exported as Gemm, and the 4-bit quantizer takes only MatMul."""
    nodes = []
    for node in graph.node:
        if node.op_type != "Gemm":
            nodes.append(node)
            continue
        product = node.output[0] + "_product"
        nodes.append(onnx.helper.make_node("MatMul", node.input[:2], [product], node.name))
        nodes.append(onnx.helper.make_node("Add", [product, node.input[2]], node.output))
    graph.ClearField("node")
    graph.node.extend(nodes)


MODELS = {
    **{
        name + suffix: _vision(
            partial(_pretrained, f"{name}.a1_in1k"),
            form,
            is_trained_classifier=True,
            is_timed=not suffix,
        )
        for name in ("resnet18", "resnet50")
        for suffix, form in (("", "QDQ"), ("-qoperator", "QOperator"))
    },
    "mobilenet-v2": _vision(partial(_random, "mobilenet_v2")),
    "resnext50": _vision(partial(_random, "resnext50_32x4d")),
    "shufflenet-v2": _vision(partial(_random, "shufflenet_v2_x1_0"), is_timed=False),
    "unet": _vision(_unet, size=128),
    "minilm": Model(_minilm, _minilm_examples),
    "minilm-qdq": Model(partial(_minilm_static, "QUInt8"), _minilm_examples, is_timed=False),
    "minilm-16-bit": Model(partial(_minilm_static, "QUInt16"), _minilm_examples, is_timed=False),
    "distilgpt2-int4": Model(_distilgpt2, _gpt2_examples),
}


def fetch(name: str, write: Callable[[Path], None] | None = None) -> Path:
    path = CACHE / f"{name}.onnx"
    if not path.exists():
        (write or MODELS[name].write)(path.with_suffix(".partial.onnx"))
        path.with_suffix(".partial.onnx").rename(path)
    return path
