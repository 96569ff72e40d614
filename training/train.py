"""Trains a LoRA adapter for a Llama-shaped model on a CPU, and writes it as GGUF.

    python train.py MODEL_FOLDER LESSONS.jsonl ADAPTER.gguf [START.gguf]

The forward pass is written out here because a lesson is a tree of tokens: its options share one scene, which is then
read once. No library's trainer takes a tree.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any, Callable

import gguf
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional as F

RANK, ALPHA = 8, 16
LEARNING_RATE = 4e-4
LESSONS_A_STEP = 3
# Choosing between options leaves their probabilities free to drift. This holds them near natural text.
IMITATION = 0.3
# The lowest third of the layers is left alone, which saves a third of the backward pass.
FROZEN_SHARE = 1 / 3
ADAPTED = {
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "mlp.down_proj": "ffn_down",
}

Choice = dict[str, Any]  # context, options, the index of the right one, and whether each option ends in a verdict
Path_ = list[tuple[int, int]]  # for each token of an option: the node before it, and the token


class Frozen(torch.autograd.Function):
    """A product with fixed weights, in bfloat16 and in the layout that the processor is quickest with."""

    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, transposed: Tensor) -> Tensor:
        context.transposed = transposed
        return torch.ops.mkldnn._linear_pointwise(x.bfloat16().contiguous(), weight, None, "none", [], "").float()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return Frozen.apply(gradient, context.transposed, None), None, None


def frozen(weight: Tensor, passes_gradient: bool) -> Callable[[Tensor], Tensor]:
    def packed(matrix: Tensor) -> Tensor:
        return torch.ops.mkldnn._reorder_linear_weight(matrix.bfloat16().contiguous(), 256)

    both = packed(weight), packed(weight.T) if passes_gradient else None
    return lambda x: Frozen.apply(x, *both)


def gguf_name(name: str, suffix: str) -> str:
    _, layer, part = name.split(".", 2)
    return f"blk.{layer}.{ADAPTED[part]}.weight.lora_{suffix}"


class Model:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text())
        self.width = self.config["hidden_size"] // self.config["num_attention_heads"]
        self.layers = self.config["num_hidden_layers"]
        weights = {name[len("model.") : -len(".weight")]: w for name, w in load_file(folder / "model.safetensors").items()}
        self.embedding = weights["embed_tokens"]
        self.head = frozen(self.embedding, True)
        self.norms = {name: w.float() for name, w in weights.items() if w.dim() == 1}
        self.linears: dict[str, Callable[[Tensor], Tensor]] = {}
        self.lora: dict[str, tuple[Tensor, Tensor]] = {}
        for name, w in weights.items():
            if not name.endswith("_proj"):
                continue
            _, layer, part = name.split(".", 2)
            trained = int(layer) >= self.layers * FROZEN_SHARE
            self.linears[name] = frozen(w, trained)
            if trained and part in ADAPTED:
                down = torch.randn(RANK, w.shape[1]) / math.sqrt(3 * w.shape[1])
                self.lora[name] = down.requires_grad_(), torch.zeros(w.shape[0], RANK, requires_grad=True)

    def linear(self, name: str, x: Tensor) -> Tensor:
        y = self.linears[name](x)
        if name not in self.lora:
            return y
        down, up = self.lora[name]
        return torch.addmm(y, x @ down.T, up.T, alpha=ALPHA / RANK)

    def norm(self, name: str, x: Tensor) -> Tensor:
        return F.rms_norm(x, x.shape[-1:], self.norms[name], self.config["rms_norm_eps"])

    def read(self, tree: "Tree") -> Tensor:
        """The last hidden state of each node, which sees only its own ancestors."""
        frequencies = self.config["rope_theta"] ** -(torch.arange(0, self.width, 2) / self.width)
        angles = (torch.tensor(tree.depths)[:, None] * frequencies).repeat(1, 2)
        cos, sin, mask = angles.cos(), angles.sin(), tree.ancestry()

        def rotated(heads: Tensor) -> Tensor:
            front, back = heads.chunk(2, -1)
            return heads * cos + torch.cat([-back, front], -1) * sin

        x = self.embedding[tree.tokens].float()
        for at in (f"layers.{layer}." for layer in range(self.layers)):
            h = self.norm(at + "input_layernorm", x)
            q, k, v = (self.linear(f"{at}self_attn.{c}_proj", h).view(1, len(x), -1, self.width).transpose(1, 2) for c in "qkv")
            h = F.scaled_dot_product_attention(rotated(q), rotated(k), v, mask, enable_gqa=True)
            x = x + self.linear(at + "self_attn.o_proj", h[0].transpose(0, 1).flatten(1))
            h = self.norm(at + "post_attention_layernorm", x)
            h = F.silu(self.linear(at + "mlp.gate_proj", h)) * self.linear(at + "mlp.up_proj", h)
            x = x + self.linear(at + "mlp.down_proj", h)
        return self.norm("norm", x)

    def start_from(self, file: str) -> None:
        tensors = {tensor.name: torch.tensor(tensor.data).float() for tensor in gguf.GGUFReader(file).tensors}
        for name, (down, up) in self.lora.items():
            down.data = tensors[gguf_name(name, "a")]
            up.data = self.interleaved(name, tensors[gguf_name(name, "b")], self.width // 2)

    def interleaved(self, name: str, up: Tensor, parts: int) -> Tensor:
        """llama.cpp rotates neighbouring numbers of a head together, where safetensors pair its two halves."""
        if not name.endswith(("q_proj", "k_proj")):
            return up
        return up.view(-1, parts, self.width // parts, RANK).transpose(1, 2).reshape(up.shape)

    def write(self, file: str) -> None:
        writer = gguf.GGUFWriter(file, "llama")
        writer.add_type("adapter")
        writer.add_string("adapter.type", "lora")
        writer.add_float32("adapter.lora.alpha", ALPHA)
        for name, (down, up) in self.lora.items():
            for suffix, matrix in (("a", down), ("b", self.interleaved(name, up, 2))):
                writer.add_tensor(gguf_name(name, suffix), matrix.detach().half().numpy())
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


class Tree:
    """Sequences of tokens, with each common beginning held once."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self.nodes: dict[tuple[int, int], int] = {}

    def add(self, node: int, tokens: list[int]) -> list[int]:
        """The nodes from `node`, which is -1 at the root, along these tokens."""
        path = [node]
        for token in tokens:
            if (path[-1], token) not in self.nodes:
                self.nodes[path[-1], token] = len(self.tokens)
                self.tokens.append(token)
                self.depths.append(self.depths[path[-1]] + 1 if path[-1] >= 0 else 0)
            path.append(self.nodes[path[-1], token])
        return path

    def ancestry(self) -> Tensor:
        sees = torch.eye(len(self.tokens), dtype=torch.bool)
        for (parent, _), node in self.nodes.items():
            if parent >= 0:
                sees[node] |= sees[parent]
        return sees


def scores_of(model: Model, tokenizer: Tokenizer, choices: list[Choice]) -> list[tuple[Tensor, Tensor]]:
    """For each choice, the log-probability of each of its options, and that of each one's last token."""
    tree = Tree()
    paths: list[list[Path_]] = []
    for choice in choices:
        end = tree.add(-1, tokenizer.encode(choice["context"]).ids)[-1]
        options = [tokenizer.encode(option).ids for option in choice["options"]]
        paths.append([list(zip(tree.add(end, tokens[:-1]), tokens)) for tokens in options])
    nodes = sorted({node for options in paths for path in options for node, _ in path})
    rows = {node: row for row, node in enumerate(nodes)}
    logits = model.head(model.read(tree)[nodes]).log_softmax(-1)
    steps = [step for options in paths for path in options for step in path]
    taken = logits[[rows[node] for node, _ in steps], [token for _, token in steps]]
    parts = iter(taken.split([len(path) for options in paths for path in options]))
    by_choice = [[next(parts) for _ in options] for options in paths]
    return [(torch.stack([p.sum() for p in options]), torch.stack([p[-1] for p in options])) for options in by_choice]


def loss_of(choice: Choice, whole: Tensor, last: Tensor) -> Tensor:
    right = choice["right"]
    if not choice.get("verdicts"):
        return -(whole.log_softmax(0) + IMITATION * whole)[right]
    # A sentence and its verdict are taught apart, so that each is a judge of its own and they make different mistakes.
    sentence = whole - last
    odds = last - torch.log(-torch.expm1(last.clamp(max=-1e-6)))
    wrong = torch.cat([odds[:right], odds[right + 1 :]])
    calibration = F.softplus(-odds[right]) + F.softplus(wrong).mean()
    return calibration / 2 - (odds.log_softmax(0) + sentence.log_softmax(0) / 2 + IMITATION * sentence)[right]


def train(folder: str, lessons_file: str, adapter: str, start: str | None = None) -> None:
    torch.manual_seed(0)
    model, tokenizer = Model(Path(folder)), Tokenizer.from_file(f"{folder}/tokenizer.json")
    if start:
        model.start_from(start)
    lessons: list[list[Choice]] = [json.loads(line) for line in Path(lessons_file).read_text().splitlines()]
    parameters = [matrix for pair in model.lora.values() for matrix in pair]
    optimizer = torch.optim.AdamW(parameters, LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0, fused=True)
    steps = len(lessons) // LESSONS_A_STEP
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 15, 1 - step / steps))
    right: list[list[bool]] = []
    for step in range(steps):
        choices = [choice for lesson in lessons[step * LESSONS_A_STEP :][:LESSONS_A_STEP] for choice in lesson]
        scored = list(zip(choices, scores_of(model, tokenizer, choices)))
        sum(loss_of(choice, *scores) for choice, scores in scored).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        right += [[int(s.argmax()) == c["right"] for s in (whole, last)] for c, (whole, last) in scored if c.get("verdicts")]
        if (step + 1) % 25 == 0 or step + 1 == steps:
            in_all, by_verdict = map(sum, zip(*right))
            print(f"step {step + 1} of {steps}: {in_all} of {len(right)} acts right, {by_verdict} by verdict alone", flush=True)
            right.clear()
            model.write(adapter)


if __name__ == "__main__":
    train(*sys.argv[1:])
