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
MINILM = "Xenova/all-MiniLM-L6-v2"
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


def download(repository: str, file: str) -> Path:
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(repository, file))


def _images(size: int = 224) -> list[Inputs]:
    return [{"image": image[None]} for image in photographs(size)]


def _tokens(repository: str, names: list[str]) -> list[Inputs]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(download(repository, "tokenizer.json")))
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


def _random(name: str, size: int) -> Any:
    from . import networks

    return networks.make(name, size)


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


def _untrained(name: str, size: int = 224) -> Model:
    return _vision(partial(_random, name, size), size=size)


def _minilm(path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        # The quantizer writes beside its input.
        source = shutil.copy(download(MINILM, "onnx/model.onnx"), folder)
        quantize_dynamic(source, path, per_channel=True, weight_type=QuantType.QInt8)


def _minilm_examples() -> list[Inputs]:
    return _tokens(MINILM, ["input_ids", "attention_mask", "token_type_ids"])


def _minilm_static(activations: str, path: Path) -> None:
    from onnxruntime import quantization as q

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "model.onnx")
        model = onnx.load(download(MINILM, "onnx/model.onnx"))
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


def _save_int4(model: onnx.ModelProto, accuracy_level: int | None, path: Path) -> None:
    """Accuracy level 4 allows a runtime to quantize the activations."""
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    quantizer = MatMulNBitsQuantizer(
        model, block_size=32, is_symmetric=True, accuracy_level=accuracy_level
    )
    quantizer.process()
    onnx.save(quantizer.model.model, path)


def _minilm_int4(path: Path) -> None:
    _save_int4(onnx.load(download(MINILM, "onnx/model.onnx")), 4, path)


def _whisper_encoder(path: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    with tempfile.TemporaryDirectory() as folder:
        source, whole = (
            Path(folder, "m.onnx"),
            download("Xenova/whisper-tiny", "onnx/encoder_model.onnx"),
        )
        # The file also returns the weights of its attention.
        onnx.utils.extract_model(whole, source, ["input_features"], ["last_hidden_state"])
        quantize_dynamic(source, path, ["MatMul"], per_channel=True, weight_type=QuantType.QInt8)


def _spectrograms() -> list[Inputs]:
    return [{"input_features": np.random.default_rng(0).random((1, 80, 3000), np.float32)}]


def _gpt2_examples() -> list[Inputs]:
    return _tokens("distilbert/distilgpt2", ["input_ids"])


def _distilgpt2(accuracy_level: int | None, path: Path) -> None:
    import torch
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
    _save_int4(model, accuracy_level, path)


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
    "mobilenet-v2": _untrained("mobilenet_v2"),
    "efficientnet-b0": _untrained("efficientnet_b0"),
    "resnext50": _untrained("resnext50_32x4d"),
    "shufflenet-v2": _untrained("shufflenet_v2_x1_0"),
    "unet": _untrained("unet", 128),
    "yolox": _untrained("yolox", 416),
    "person-detector": _untrained("person-detector", 96),
    "resnet8": _untrained("resnet8", 32),
    "minilm": Model(_minilm, _minilm_examples),
    "minilm-qdq": Model(partial(_minilm_static, "QUInt8"), _minilm_examples),
    "minilm-16-bit": Model(partial(_minilm_static, "QUInt16"), _minilm_examples),
    "minilm-int4": Model(_minilm_int4, _minilm_examples),
    "distilgpt2-int4": Model(partial(_distilgpt2, 4), _gpt2_examples),
    "distilgpt2-int4-f32": Model(partial(_distilgpt2, None), _gpt2_examples),
    "whisper-encoder": Model(_whisper_encoder, _spectrograms),
}


def fetch(name: str, write: Callable[[Path], None] | None = None) -> Path:
    path = CACHE / f"{name}.onnx"
    if not path.exists():
        (write or MODELS[name].write)(path.with_suffix(".partial.onnx"))
        path.with_suffix(".partial.onnx").rename(path)
    return path
