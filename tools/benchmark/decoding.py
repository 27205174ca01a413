"""A language model's prompts and tokens, beside ONNX Runtime and llama.cpp."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

import numpy as np
import quant_ops

from . import CACHE, machine, report
from .layer import Array
from .model_suites import cosine
from .models import download
from .peers import OURS, Runner, onnxruntime_session
from .published import SMOLLM2, encode, smollm2
from .suites import Report, WrongResult, selected
from .timing import Measurement, interleave

CAPACITY = 2048
CACHE_SHAPE = (1, 3, CAPACITY, 64)
LENGTHS = (128, 1024)


class Decoder(Protocol):
    def run(self, ids: Array, held: int) -> Array:
        """Adds `ids` to the first `held` tokens of the cache, and returns the last logits."""


def _step_inputs(ids: Array, held: int) -> dict[str, Array]:
    return {"input_ids": ids, "attention_mask": np.ones((1, held + ids.size), np.int64)}


class Ours:
    def __init__(self, threads: int) -> None:
        self.session = quant_ops.Session(smollm2(), threads)
        names = [port.name for port in self.session.get_inputs() if port.name.startswith("past")]
        self.pasts = {name: np.zeros(CACHE_SHAPE, np.float32) for name in names}
        self.presents = {n.replace("past_key_values", "present"): a for n, a in self.pasts.items()}
        self.logits = np.empty((1, max(LENGTHS), 49152), np.float32)

    def run(self, ids: Array, held: int) -> Array:
        out = self.presents | {"logits": self.logits[:, : ids.size]}
        [logits] = self.session.run(["logits"], self.pasts | _step_inputs(ids, held), out=out)
        return np.asarray(logits[0, -1])


class OnnxRuntime:
    """Its cache is bound in place, as onnxruntime-genai binds it."""

    def __init__(self, threads: int) -> None:
        self.session = onnxruntime_session(smollm2(), threads)
        self.binding = self.session.io_binding()
        self.logits = np.empty((max(LENGTHS), 49152), np.float32)
        self.caches = []
        for port in self.session.get_outputs()[1:]:
            self.caches.append(np.zeros(CACHE_SHAPE, np.float32))
            place = "cpu", 0, np.float32, CACHE_SHAPE, self.caches[-1].ctypes.data
            self.binding.bind_input(port.name.replace("present", "past_key_values"), *place)
            self.binding.bind_output(port.name, *place)

    def run(self, ids: Array, held: int) -> Array:
        inputs = _step_inputs(ids, held)
        for name, array in inputs.items():
            self.binding.bind_cpu_input(name, array)
        shape = 1, ids.size, self.logits.shape[1]
        self.binding.bind_output("logits", "cpu", 0, np.float32, shape, self.logits.ctypes.data)
        self.session.run_with_iobinding(self.binding)
        return np.asarray(self.logits[ids.size - 1])


def _write_gguf(path: Path) -> None:
    """Writes the model's floats, without a tokenizer."""
    import gguf
    from safetensors.torch import load_file

    config = json.loads(download(SMOLLM2, "config.json").read_text())
    layers, width = config["num_hidden_layers"], config["hidden_size"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(width)
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in load_file(download(SMOLLM2, "model.safetensors")).items():
        weight = tensor.float().numpy()
        if "q_proj" in name or "k_proj" in name:
            # llama.cpp rotates neighbouring channels, and not the two halves of a head.
            weight = weight.reshape(-1, 2, 32, width).swapaxes(1, 2).reshape(-1, width)
        writer.add_tensor(str(names.get_name(name, try_suffixes=[".weight"])), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _q4_0() -> Path:
    import llama_cpp

    path = CACHE / "smollm2-q4_0.gguf"
    if not path.exists():
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            floats, codes = Path(folder, "f32.gguf"), Path(folder, "q4_0.gguf")
            _write_gguf(floats)
            options = llama_cpp.llama_model_quantize_default_params()
            options.ftype = llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_0
            llama_cpp.llama_model_quantize(bytes(floats), bytes(codes), options)
            codes.rename(path)
    return path


class LlamaCpp:
    """It computes the logits of the last token only, where the ONNX file asks for all."""

    def __init__(self, threads: int, uses_flash_attention: bool) -> None:
        import llama_cpp
        from llama_cpp._logger import set_verbose

        set_verbose(False)
        llama_cpp.llama_backend_init()
        self.api = llama_cpp
        model = llama_cpp.llama_model_load_from_file(
            bytes(_q4_0()), llama_cpp.llama_model_default_params()
        )
        options = llama_cpp.llama_context_default_params()
        options.n_ctx, options.n_threads, options.n_threads_batch = CAPACITY, threads, threads
        options.flash_attn_type = int(uses_flash_attention)
        self.context = llama_cpp.llama_init_from_model(model, options)

    def run(self, ids: Array, held: int) -> Array:
        api, tokens = self.api, np.ctypeslib.as_ctypes(ids.ravel().astype(np.int32))
        api.llama_memory_seq_rm(api.llama_get_memory(self.context), 0, held, -1)
        if api.llama_decode(self.context, api.llama_batch_get_one(tokens, ids.size)):
            raise RuntimeError("llama.cpp could not decode")
        return np.ctypeslib.as_array(api.llama_get_logits_ith(self.context, -1), [49152])


DECODERS: dict[str, Callable[[int], Decoder]] = {
    OURS: Ours,
    "ort": OnnxRuntime,
    "llama.cpp": partial(LlamaCpp, uses_flash_attention=False),
    "llama.cpp, flash": partial(LlamaCpp, uses_flash_attention=True),
}


def _measure(
    decoders: dict[str, Decoder], ids: Array, held: int, rounds: int
) -> dict[str, Measurement]:
    steps = {name: partial(decoder.run, ids, held) for name, decoder in decoders.items()}
    times = interleave({name: Runner(step, step) for name, step in steps.items()}, rounds)
    logits = {name: step() - step().mean() for name, step in steps.items()}
    for name, got in logits.items():
        # llama.cpp has rounded the weights in its own way.
        if not cosine(got, logits["ort"]) >= (0.98 if name == OURS else 0.7):
            raise WrongResult(f"{name} has a cosine of {cosine(got, logits['ort'])}")
    return {name: Measurement(series) for name, series in times.items()}


_GENERATE = """
import sys, time, numpy as np, quant_ops
def resident():  # without the pages of libraries, which processes share
    pages = open("/proc/self/statm").read().split()
    return (int(pages[1]) - int(pages[2])) * 4096
before, start = resident(), time.perf_counter()
session = quant_ops.Session(sys.argv[1], int(sys.argv[2]))
seconds = time.perf_counter() - start
feeds = {p.name: np.ones((1, 3, 256, 64), "f") for p in session.get_inputs() if "past" in p.name}
out = {name.replace("past_key_values", "present"): array for name, array in feeds.items()}
for total in range(1, 257):
    step = {"input_ids": [[total]], "attention_mask": np.ones((1, total), np.int64)}
    session.run(["logits"], feeds | step, out=out)
print(seconds, resident() - before - sum(array.nbytes for array in out.values()))
"""


def _costs(threads: int) -> str:
    command = [sys.executable, "-c", _GENERATE, str(smollm2()), str(threads)]
    seconds, memory = map(float, subprocess.check_output(command).split())
    weights = smollm2().with_suffix(".onnx.data").stat().st_size
    return (
        f"The compile takes {seconds:.1f} s. While it generates, a session holds"
        f" {memory / weights:.2f} times the {weights / 1e6:.0f} MB of weights, and the cache."
    )


def run(options: argparse.Namespace) -> Report:
    decoders = {name: load(options.threads) for name, load in DECODERS.items()}
    ids, rows = encode(SMOLLM2, max(LENGTHS) + 1), []
    for length in LENGTHS:
        for decoder in decoders.values():
            decoder.run(ids[:, :length], 0)
        for title, start, end in ("a prompt of", 0, length), ("a token after", length, length + 1):
            if not selected(f"{title} {length}", options):
                continue
            rounds = options.rounds if start else -(-options.rounds // 4)
            row = _measure(decoders, ids[:, start:end], start, rounds)
            llama = min(row["llama.cpp"], row["llama.cpp, flash"], key=lambda peer: peer.ms)
            ours, peers = row[OURS], [row["ort"], llama]
            cells = [f"{measured.ms:.2f}" for measured in (ours, *peers)]
            rows.append(
                [f"{title} {length}", *cells, *(report.times(ours.speedup_over(p)) for p in peers)]
            )
    header = ["SmolLM2-135M, ms", OURS, "ort", "llama.cpp", "vs ort", "vs llama.cpp"]
    text = [f"{machine.processor_name()}.", report.table(header, rows), _costs(options.threads)]
    return Report("\n\n".join(text))
