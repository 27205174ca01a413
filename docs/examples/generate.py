"""Continues a prompt with the language model in a folder."""

import sys

import numpy as np
import quant_ops
from tokenizers import Tokenizer

folder, prompt = sys.argv[1:]
tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
session = quant_ops.Session(f"{folder}/model.onnx")
# SmolLM2-135M has 3 heads of 64 channels for its keys and values. This leaves room for 256 tokens.
names = [port.name for port in session.get_inputs() if port.name.startswith("past")]
past = {name: np.zeros((1, 3, 256, 64), np.float32) for name in names}
present = {name.replace("past_key_values", "present"): array for name, array in past.items()}

tokens = new = tokenizer.encode(prompt).ids
for _ in range(20):
    step = {"input_ids": np.array([new]), "attention_mask": np.ones((1, len(tokens)), np.int64)}
    [logits] = session.run(["logits"], past | step, out=present)
    new = [int(logits[0, -1].argmax())]
    tokens = tokens + new
print(tokenizer.decode(tokens))
