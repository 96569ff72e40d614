"""Trains a LoRA adapter for a Llama-shaped model on a CPU, and writes it as GGUF.

    python train.py MODEL.gguf TOKENIZER.json LESSONS.jsonl ADAPTER.gguf [START.gguf]

It trains on the quantized weights that will be run, so that the adapter also makes up for what quantizing lost.

The forward pass is written out here because a lesson is a tree of tokens: its options share one scene, which is then
read once. No library's trainer takes a tree.
"""

import json
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import torch
from tokenizers import CompiledTokenizer, Tokenizer
from torch import Tensor
from torch.nn import functional as F

# llama.cpp runs a rank of 16 faster than one of 8, since it fills the processor's vectors.
RANK, ALPHA = 16, 32
LEARNING_RATE = 3e-4
LESSONS_A_STEP = 3
# Choosing between options leaves their probabilities free to drift. This holds them near natural text.
IMITATION = 0.2
# The lowest third of the layers is left alone, which saves a third of the backward pass.
FROZEN_SHARE = 1 / 3
ADAPTED = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_down")
LARGE_FEATURES = 32

type Choice = dict[str, Any]  # context, options, the index of the right one, and whether each option ends in a verdict
type Path_ = list[tuple[int, int]]  # for each token of an option: the node before it, and the token


class Int8Matrix:
    """Fixed weights in bytes, which a processor multiplies twice as fast as floats."""

    def __init__(self, weight: Tensor) -> None:
        # AVX2 adds pairs of products in 16 bits, which weights of more than 7 bits would overflow.
        self.scales = weight.abs().amax(1).clamp(min=1e-12) / 63
        rows = (weight / self.scales[:, None]).round_().to(torch.int8).contiguous()
        self.columns = rows.T.contiguous()
        self.packed = torch.ops.onednn.qlinear_prepack(rows, [256, rows.shape[1]])
        self.zeros = torch.zeros(len(rows), dtype=torch.long)

    def times(self, x: Tensor) -> Tensor:
        # A few features are far larger than the rest, and would leave those no bits. They are multiplied apart.
        large = x.square().sum(0).topk(LARGE_FEATURES).indices
        rest = x.index_fill(1, large, 0)
        step = torch.maximum(rest.amax(1, keepdim=True), -rest.amin(1, keepdim=True)).clamp(min=1e-30) / 127
        quantized = torch.addcmul(torch.tensor(128.5), rest, 1 / step, out=rest).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            quantized, 1.0, 128, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return y.mul_(step).addmm_(x[:, large], self.columns[large] * self.scales)


class Frozen(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Int8Matrix, transposed: Int8Matrix) -> Tensor:
        context.transposed = transposed
        return weight.times(x)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed.times(gradient), None, None


def frozen(weight: Tensor, passes_gradient: bool) -> Callable[[Tensor], Tensor]:
    both = Int8Matrix(weight), Int8Matrix(weight.T) if passes_gradient else None
    return lambda x: Frozen.apply(x, *both)


def tensors_of(reader: gguf.GGUFReader) -> Iterator[tuple[str, Tensor]]:
    for tensor in reader.tensors:
        yield tensor.name, torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))


class Model:
    def __init__(self, file: str) -> None:
        reader = gguf.GGUFReader(file)
        self.layers, self.width, self.theta, self.epsilon = (
            reader.fields[f"llama.{key}"].contents()
            for key in ("block_count", "rope.dimension_count", "rope.freq_base", "attention.layer_norm_rms_epsilon")
        )
        self.norms: dict[str, Tensor] = {}
        self.linears: dict[str, Callable[[Tensor], Tensor]] = {}
        self.lora: dict[str, tuple[Tensor, Tensor]] = {}
        for full_name, w in tensors_of(reader):
            name = full_name.removesuffix(".weight")
            if w.dim() == 1:
                self.norms[name] = w
            elif name == "token_embd":
                self.embedding, self.head = w, frozen(w, True)
            else:
                _, layer, part = name.split(".")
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
        return F.rms_norm(x, x.shape[-1:], self.norms[name], self.epsilon)

    def read(self, tree: Tree) -> Tensor:
        """The last hidden state of each node, which sees only its own ancestors."""
        frequencies = self.theta ** -(torch.arange(0, self.width, 2) / self.width)
        turns = torch.exp(1j * torch.tensor(tree.depths)[:, None] * frequencies)
        mask = tree.ancestry()

        def rotated(heads: Tensor) -> Tensor:
            return torch.view_as_real(torch.view_as_complex(heads.unflatten(-1, (-1, 2))) * turns).flatten(-2)

        x = self.embedding[tree.tokens]
        for at in (f"blk.{layer}." for layer in range(self.layers)):
            h = self.norm(at + "attn_norm", x)
            q, k, v = (self.linear(f"{at}attn_{c}", h).view(1, len(x), -1, self.width).transpose(1, 2) for c in "qkv")
            h = F.scaled_dot_product_attention(rotated(q), rotated(k), v, mask, enable_gqa=True)
            x = x + self.linear(at + "attn_output", h[0].transpose(0, 1).flatten(1))
            h = self.norm(at + "ffn_norm", x)
            x = x + self.linear(at + "ffn_down", F.silu(self.linear(at + "ffn_gate", h)) * self.linear(at + "ffn_up", h))
        return self.norm("output_norm", x)

    def matrices(self) -> dict[str, Tensor]:
        """What is trained, by its name in an adapter's file."""
        return {f"{name}.weight.lora_{side}": matrix for name, pair in self.lora.items() for side, matrix in zip("ab", pair)}

    def start_from(self, file: str) -> None:
        matrices = self.matrices()
        for name, matrix in tensors_of(gguf.GGUFReader(file)):
            matrices[name].data = matrix

    def write(self, file: str) -> None:
        writer = gguf.GGUFWriter(file, "llama")
        writer.add_type("adapter")
        writer.add_string("adapter.type", "lora")
        writer.add_float32("adapter.lora.alpha", ALPHA)
        for name, matrix in self.matrices().items():
            writer.add_tensor(name, matrix.detach().half().numpy())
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


class Scores(NamedTuple):
    """Log-probabilities, one for each option of a choice."""

    words: Tensor  # of all but its last token
    shares: Tensor  # the same, but each token among only those on offer in its place, as the engine takes it
    last: Tensor


def scores_of(model: Model, tokenizer: CompiledTokenizer, choices: list[Choice]) -> list[Scores]:
    tree = Tree()
    paths: list[list[Path_]] = []
    for choice in choices:
        end = tree.add(-1, tokenizer.encode(choice["context"]).ids)[-1]
        options = [tokenizer.encode(option).ids for option in choice["options"]]
        paths.append([list(zip(tree.add(end, tokens[:-1]), tokens)) for tokens in options])
    nodes = sorted({node for options in paths for path in options for node, _ in path})
    rows = {node: row for row, node in enumerate(nodes)}
    logits = model.head(model.read(tree)[nodes]).log_softmax(-1)
    steps = sorted({step for options in paths for path in options for step in path})
    taken = dict(zip(steps, logits[[rows[node] for node, _ in steps], [token for _, token in steps]]))

    def scores_among(options: list[Path_]) -> Scores:
        words = {step for path in options for step in path[:-1]}
        offered = {node: torch.stack([taken[s] for s in words if s[0] == node]).logsumexp(0) for node, _ in words}
        zero = torch.zeros(())
        raw = torch.stack([sum((taken[step] for step in path[:-1]), zero) for path in options])
        totals = torch.stack([sum((offered[node] for node, _ in path[:-1]), zero) for path in options])
        return Scores(raw, raw - totals, torch.stack([taken[path[-1]] for path in options]))

    return [scores_among(options) for options in paths]


def loss_of(choice: Choice, scores: Scores) -> Tensor:
    right, (words, shares, last) = choice["right"], scores
    if not choice.get("verdicts"):
        return -((shares + last).log_softmax(0) + IMITATION * (words + last))[right]
    # A sentence and its verdict are taught apart, so that each is a judge of its own and they make different mistakes.
    odds = last - torch.log(-torch.expm1(last.clamp(max=-1e-6)))
    wrong = torch.cat([odds[:right], odds[right + 1 :]])
    calibration = F.softplus(-odds[right]) + F.softplus(wrong).mean()
    return calibration / 2 - (odds.log_softmax(0) + shares / 2 + IMITATION * words)[right]


def train(model_file: str, tokenizer_file: str, lessons_file: str, adapter: str, start: str | None = None) -> None:
    torch.manual_seed(0)
    model, tokenizer = Model(model_file), Tokenizer.from_file(tokenizer_file).compile()
    if start:
        model.start_from(start)
    lessons: list[list[Choice]] = [json.loads(line) for line in Path(lessons_file).read_text().splitlines()]
    parameters = list(model.matrices().values())
    optimizer = torch.optim.AdamW(parameters, LEARNING_RATE, betas=(0.9, 0.98), weight_decay=0, fused=True)
    steps = len(lessons) // LESSONS_A_STEP
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 15, 1 - step / steps))
    right: list[list[bool]] = []
    for step in range(steps):
        for choices in lessons[step * LESSONS_A_STEP :][:LESSONS_A_STEP]:
            scored = list(zip(choices, scores_of(model, tokenizer, choices)))
            sum(loss_of(choice, scores) for choice, scores in scored).backward()
            right += [[int(by.argmax()) == c["right"] for by in (s.shares, s.last)] for c, s in scored if c.get("verdicts")]
        torch.nn.utils.clip_grad_norm_(parameters, 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        if (step + 1) % 25 == 0 or step + 1 == steps:
            by_words, by_verdict = map(sum, zip(*right))
            print(f"step {step + 1} of {steps}: of {len(right)} acts, {by_words} right by their words, {by_verdict} by verdict", flush=True)
            right.clear()
            model.write(adapter)


if __name__ == "__main__":
    train(*sys.argv[1:])
