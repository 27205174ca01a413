"""Models as their makers' tools write them, compiled once for all their shapes."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import quant_ops

from . import BIN, CACHE, models, report
from .layer import Array
from .model_suites import check_layers, cosine
from .models import MINILM, Inputs, download
from .peers import QuantRun, Runner, Workload, onnxruntime_session
from .suites import Report, WrongResult, selected
from .timing import Measurement, interleave

SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
RANDOM = np.random.default_rng(0)


def encode(repository: str, count: int) -> Array:
    """The first tokens of a text, as a batch of one."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(download(repository, "tokenizer.json")))
    tokenizer.no_truncation()
    return np.array([tokenizer.encode(models.TEXT * 8).ids[:count]], np.int64)


def smollm2() -> Path:
    folder = CACHE / "smollm2"
    if not (folder / "genai_config.json").exists():
        builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "-m", SMOLLM2]
        flags = ["-p", "int4", "-e", "cpu", "--extra_options", "hf_token=false"]
        with tempfile.TemporaryDirectory() as scratch:
            command = [*builder, "-o", str(folder), "-c", scratch, *flags]
            subprocess.run(command, check=True, capture_output=True)
    return folder / "model.onnx"


def _optimize_minilm(path: Path, is_quantized: bool = False) -> None:
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    with tempfile.TemporaryDirectory() as folder:
        source = shutil.copy(download(MINILM, "onnx/model.onnx"), folder)
        optimize_model(source, "bert", num_heads=12, hidden_size=384).save_model_to_file(source)
        if is_quantized:
            quantize_dynamic(
                source, path, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT}
            )
        else:
            shutil.copy(source, path)


def _save_minilm_session(path: Path) -> None:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    ort.InferenceSession(models.fetch("minilm"), options)


def _sentence(batch: int, tokens: int) -> Inputs:
    ids = encode(MINILM, batch * tokens).reshape(batch, tokens)
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}


def _sentences(_: Any) -> Iterator[Inputs]:
    for batch, tokens in (1, 128), (1, 7), (3, 45):
        inputs = _sentence(batch, tokens)
        inputs["attention_mask"][1:, 30:] = 0
        yield inputs


def _with_presents(peer: Any, inputs: Inputs) -> Inputs:
    """Gives the caches that the peer returns to its next step."""
    names = [port.name for port in peer.get_outputs() if port.name.startswith("present")]
    pasts = [name.replace("present", "past_key_values") for name in names]
    return inputs | dict(zip(pasts, peer.run(names, inputs), strict=True))


def _pasts(peer: Any, *shape: int) -> Inputs:
    names = [port.name for port in peer.get_inputs() if port.name.startswith("past")]
    return {name: np.zeros(shape, np.float32) for name in names}


def _conversation(peer: Any) -> Iterator[Inputs]:
    ids, inputs = encode(SMOLLM2, 100), _pasts(peer, 1, 3, 0, 64)
    for start, end in (0, 70), (70, 71), (71, 100):
        inputs |= {"input_ids": ids[:, start:end], "attention_mask": np.ones((1, end), np.int64)}
        yield inputs
        inputs = _with_presents(peer, inputs)


def _transcription(peer: Any) -> Iterator[Inputs]:
    inputs = _pasts(peer, 1, 6, 0, 64) | {
        "input_ids": np.array([[50258, 50259, 50359, 50363]]),
        "encoder_hidden_states": RANDOM.standard_normal((1, 1500, 384), np.float32),
        "use_cache_branch": np.array([False]),
    }
    yield inputs
    step = {"input_ids": np.array([[440]]), "use_cache_branch": np.array([True])}
    yield _with_presents(peer, inputs) | step


def _speech(_: Any) -> Iterator[Inputs]:
    # The phonemes of "Hello world.", and of a longer greeting.
    hello = [50, 83, 54, 156, 57, 135, 16, 65, 156, 87, 158, 54, 46, 4]
    for phonemes in hello, [*hello, 16, *hello[:6]]:
        yield {
            "input_ids": np.array([[0, *phonemes, 0]]),
            "style": RANDOM.standard_normal((1, 256), np.float32) / 10,
            "speed": np.ones(1, np.float32),
        }


def _whisper(suffix: str = "") -> Path:
    return download("Xenova/whisper-tiny", f"onnx/decoder_model_merged{suffix}.onnx")


def _made(name: str, write: Callable[[Path], None]) -> Callable[[], Path]:
    return partial(models.fetch, name, write)


PUBLISHED: dict[str, tuple[Callable[[], Path], Callable[[Any], Iterator[Inputs]]]] = {
    "smollm2-int4": (smollm2, _conversation),
    "kokoro": (
        partial(download, "onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx"),
        _speech,
    ),
    "minilm-optimized-float": (_made("minilm-optimized-float", _optimize_minilm), _sentences),
    "minilm-optimized": (
        _made("minilm-optimized", partial(_optimize_minilm, is_quantized=True)),
        _sentences,
    ),
    "minilm-session": (_made("minilm-session", _save_minilm_session), _sentences),
    "whisper-decoder-float": (_whisper, _transcription),
    "whisper-decoder": (partial(_whisper, "_quantized"), _transcription),
}


def _spectrum(sound: Array) -> Array:
    frames = np.lib.stride_tricks.sliding_window_view(sound.ravel(), 512)[::128]
    return np.asarray(np.abs(np.fft.rfft(frames * np.hanning(512))).mean(axis=0))


def _with_exact_zeros(model: onnx.ModelProto) -> bytes:
    """ONNX Runtime's STFT leaves noise where the first and the last bin have no imaginary part,
    and its sign decides whether Kokoro's phase there is pi or -pi."""
    graph = model.graph
    for number, node in enumerate(graph.node):
        if node.op_type == "STFT":
            mask = np.ones((11, 2), np.float32)
            mask[[0, -1], 1] = 0
            graph.initializer.append(onnx.numpy_helper.from_array(mask, "mask"))
            graph.node.insert(
                number + 1, onnx.helper.make_node("Mul", ["raw", "mask"], node.output)
            )
            node.output[0] = "raw"
    return bytes(model.SerializeToString())


def _inline_branch(model: onnx.ModelProto) -> onnx.ModelProto:
    """Makes a merged decoder its branch with a cache, whose layers can then be cut apart."""
    graph = model.graph
    for node in [node for node in graph.node if node.op_type == "If"]:
        branch = onnx.helper.get_node_attr_value(node, "then_branch")
        graph.initializer.extend(branch.initializer)
        graph.node.extend(branch.node)
        for inner, outer in zip(branch.output, node.output, strict=True):
            if inner.name != outer:
                graph.node.append(onnx.helper.make_node("Identity", [inner.name], [outer]))
        graph.node.remove(node)
    return model


def _compare(name: str, got: list[Array], wanted: list[Array]) -> float:
    """Returns the least cosine among the outputs."""
    if name == "kokoro" and np.isclose(got[0].size, wanted[0].size, rtol=0.05):
        # One flipped tie shifts the phase of the voice, and may round a duration the other way.
        return cosine(_spectrum(got[0]), _spectrum(wanted[0]))
    if [(a.shape, a.dtype) for a in got] != [(a.shape, a.dtype) for a in wanted]:
        raise WrongResult(f"the outputs of {name} have other shapes than ONNX Runtime's")
    return min(cosine(a, b) for a, b in zip(got, wanted, strict=True) if b.size)


def _check(name: str) -> list[str]:
    fetch, get_examples = PUBLISHED[name]
    path = fetch()
    model = _with_exact_zeros(onnx.load(path))
    peer, unfused = (onnxruntime_session(model, mode=mode) for mode in ("exact", "unfused"))
    sessions = [quant_ops.Session(path)]
    if name.startswith("whisper"):
        with tempfile.NamedTemporaryFile() as file:
            flags = ["--import-onnx", "--dynamic-shapes", "--emit-bytecode", "-o", file.name]
            subprocess.run([BIN / "quant-translate", path, *flags], check=True)
            sessions.append(quant_ops.Session(file.name))
    ours, theirs = [], []
    for inputs in get_examples(peer):
        wanted = peer.run(None, inputs)
        ours += [_compare(name, session.run(None, inputs), wanted) for session in sessions]
        theirs.append(_compare(name, unfused.run(None, inputs), wanted))
    if not min(ours) >= (0.999999 if name.endswith("float") else 0.97):
        raise WrongResult(f"{name} has the cosines {ours} with ONNX Runtime")
    count, _, error = check_layers(_inline_branch(onnx.load(path)), inputs, "--dynamic-shapes")
    cosines = [f"{min(series):.4f}" for series in (ours, theirs)]
    return [name, str(count), f"{error:.0e}", *cosines]


def checks(options: argparse.Namespace) -> Report:
    header = ["Model", "layers", "worst float", "least cosine", "ort's, unfused"]
    return Report(report.table(header, [_check(n) for n in PUBLISHED if selected(n, options)]))


def _shapes() -> Iterator[tuple[str, Inputs]]:
    for batch, tokens in (1, 16), (1, 128), (4, 50):
        yield "minilm", _sentence(batch, tokens)
    for name in "minilm-qdq", "resnet18", "mobilenet-v2", "distilgpt2-int4":
        yield name, models.MODELS[name].examples()[0]


def dynamic_shapes(options: argparse.Namespace) -> Report:
    """One compile for all shapes, beside a compile for the shape that runs."""
    rows = []
    for name, inputs in filter(lambda case: selected(case[0], options), _shapes()):
        workload = Workload(name, inputs, models.fetch(name))
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            runners: dict[str, Runner] = {
                "static": QuantRun(workload, options.threads, Path(first)),
                "dynamic": QuantRun(workload, options.threads, Path(second), "--dynamic-shapes"),
            }
            static, dynamic = map(Measurement, interleave(runners, options.rounds).values())
            if not cosine(*(runner.finish() for runner in runners.values())) >= 0.995:
                raise WrongResult(f"{name} gives other values with dynamic shapes")
        shape = "×".join(map(str, next(iter(inputs.values())).shape))
        cells = [
            report.cell(static),
            report.cell(dynamic),
            report.times(static.speedup_over(dynamic)),
        ]
        rows.append([f"{name}, {shape}", *cells])
    return Report(report.table(["Model, ms", "static", "dynamic", "ratio"], rows))
