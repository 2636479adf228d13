"""A small vocabulary for writing transformer graphs, one helper an operator.

Every graph reads the same three inputs. With B sentences, W new tokens each and K keys:

    x         [B, W, width]  the tokens' embeddings
    position  [B, W]         each token's position in its own sequence
    keys      [B, W, K]      each key's position as that token sees it; -1 if it may not look

`keys` makes attention bidirectional, causal or tree-shaped, so the graphs need not know which.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ..checkpoints.weights import Checkpoint
from ..errors import ModelError
from .storage import WeightFile, float_rows, moments, quantise

POSITIONS = 1024  # the longest sequence that a graph can hold
HIDDEN = np.float32(-1e9)  # added to a score, it leaves that key no attention
OUTPUT = "output"  # the stored table that scores tokens
END = np.iinfo(np.int64).max
_CONTRIBUTED = {
    "MatMulNBits",
    "MatMulIntegerToFloat",
    "FusedMatMul",
    "FastGelu",
    "QuickGelu",
}
_BLOCKS = {"int8": (8, 128), "int4": (4, 32)}


@dataclass(frozen=True)
class Value:
    graph: "Graph"
    name: str

    def __add__(self, other: Any) -> "Value":
        return self.graph.op("Add", self, other)

    def __sub__(self, other: Any) -> "Value":
        return self.graph.op("Sub", self, other)

    def __mul__(self, other: Any) -> "Value":
        return self.graph.op("Mul", self, other)

    def __matmul__(self, other: Any) -> "Value":
        return self.graph.op("MatMul", self, other)


class Graph:
    """One ONNX graph in the making, over the tensors of `checkpoint`.

    With `lesions` it has inputs that mute heads and blur the source. That is a separate graph
    over the same weights, so that the ordinary one pays nothing for them.
    """

    checkpoint: Checkpoint
    prompted = False  # a prompt's attention is large and unread, so each layer drops it at once
    tame = False  # whether no channel dwarfs the rest, so that rounding may be coarser
    weights: Value  # the latest attention, [B, heads, W, K]

    def __init__(self, file: WeightFile, precision: str, *, lesions: bool = False) -> None:
        self._file, self._precision, self._lesions = file, precision, lesions
        self._nodes: list[Any] = []
        self._numbers = count()
        self._inputs: dict[str, Any] = {}
        self._outputs: dict[str, str] = {}  # each value's public name
        self._constants: dict[str, TensorProto] = {}
        self._maps: dict[str, list[Value]] = defaultdict(list)
        self.heads: dict[str, list[int]] = defaultdict(list)  # by kind, each layer's count
        self.parameters: Counter[str] = Counter()  # by the block they belong to
        self.block = ""

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> Value:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(
        self, kind: str, made: int | Sequence[bool], *inputs: Any, **attributes: Any
    ) -> list[Value]:
        """A node with so many outputs, or with those marked. Plain inputs become constants."""
        name = f"{self.block}/{kind}.{next(self._numbers)}"
        names = [self._name(value, f"{name}/in{n}") for n, value in enumerate(inputs)]
        wanted = [True] * made if isinstance(made, int) else made
        outputs = [f"{name}/{n}" * used for n, used in enumerate(wanted)]
        domain = "com.microsoft" if kind in _CONTRIBUTED else ""
        self._nodes.append(helper.make_node(kind, names, outputs, name, None, domain, **attributes))
        return [Value(self, output) for output in outputs]

    def _name(self, value: Any, name: str) -> str:
        if isinstance(value, Value):
            return value.name
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants[name] = numpy_helper.from_array(array, name)
        return name

    def input(self, name: str, shape: Sequence[int | None], dtype: Any = np.float32) -> Value:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs[name] = helper.make_tensor_value_info(name, kind, shape)
        return Value(self, name)

    def output(self, name: str, value: Value) -> None:
        self._outputs[value.name] = name

    def table(self, name: str, make: Callable[[], np.ndarray], dtype: Any = np.float32) -> Value:
        """A tensor in the weight file, made only if the file lacks it."""
        name = f"{self.checkpoint.folder.name}/{name}"
        if name not in self._file.tensors:
            self._file.add(name, make().astype(dtype))
        return self._stored(name)

    def weight(self, name: str) -> Value:
        value = self.table(name, lambda: self.checkpoint[name])
        self.parameters[self.block] += int(np.prod(self._file.tensors[value.name].dims))
        return value

    def _stored(self, name: str) -> Value:
        self._constants[name] = self._file.tensors[name]
        return Value(self, name)

    # The three inputs, and what follows from them.

    def embeddings(self) -> Value:
        return self.input("x", [None, None, None])

    def position(self) -> Value:
        return self.input("position", [None, None], np.int64)

    def keys(self) -> Value:
        return self.input("keys", [None, None, None], np.int64)

    def mask(self, first: Any = 0) -> Value:
        """[B, 1, W, K], to add to scores: hides keys that are unseen or before position `first`."""
        hidden = self.op("Where", self.op("Less", self.keys(), first), HIDDEN, 0.0)
        return self.op("Unsqueeze", hidden, [1])

    def source_mask(self) -> Value:
        """[B, 1, W, S]: hides the padding after a short source."""
        return self.input("source_mask", [None, 1, None, None])

    def read(self, x: Value, axis: int = 1) -> Value:
        """Only the last few tokens of a step are asked what comes next."""
        return self.op("Slice", x, self.input("read", [1], np.int64), [END], [axis])

    # Layers.

    def product(
        self,
        x: Value,
        name: str,
        load: Callable[[], list[np.ndarray]],
        *,
        fine: bool = False,
        spiky: bool = False,
    ) -> tuple[Value, list[int]]:
        """`x` times the transposed matrices, side by side; and the width of each result.

        MatMulNBits also rounds `x`, block by block within each row, so that a token's result
        does not depend on what shares its step. A `fine` matrix never has fewer than 8 bits.
        A `spiky` `x` has a few huge channels, even in a tame model.
        """
        tame = self.tame and not spiky
        name = self._matrix(name, load, fine=fine, tame=tame)
        return self._multiply(x, name, tame=tame), [rows for rows, _ in self._file.shapes[name]]

    def _matrix(
        self, name: str, load: Callable[[], list[np.ndarray]], *, fine: bool, tame: bool
    ) -> str:
        """Store the matrices as one, if the file lacks them. Gives their name there."""
        name = f"{self.checkpoint.folder.name}/{name}"
        if name not in self._file.tensors:
            matrices = load()
            self._file.shapes[name] = [matrix.shape for matrix in matrices]
            if self._precision == "float32":
                self._file.add(name, np.concatenate(list(float_rows(matrices))).T)
            else:
                bits, block = _BLOCKS["int8" if fine else self._precision]
                if tame and bits == 8 and matrices[0].shape[1] % (2 * block) == 0:
                    block *= 2  # which is faster for beams
                codes, scales = quantise(matrices, bits, block)
                self._file.add(name, codes)
                self._file.add(f"{name}/scales", scales)
                self._file.bits[name] = bits
        self.parameters[self.block] += sum(rows * depth for rows, depth in self._file.shapes[name])
        return name

    def _multiply(self, x: Value, name: str, *, tame: bool) -> Value:
        if self._precision == "float32":
            return x @ self._stored(name)
        (rows, _, block_bytes), depth, *_ = self._file.locate(name)
        bits = self._file.bits[name]
        layout = {"K": depth, "N": rows, "bits": bits, "block_size": block_bytes * 8 // bits}
        codes_and_scales = self._stored(name), self._stored(f"{name}/scales")
        return self.op("MatMulNBits", x, *codes_and_scales, accuracy_level=4, **layout)

    def linears(self, x: Value, *names: str, **kind: bool) -> list[Value]:
        """Several layers that read the same `x`, computed as one product."""
        checkpoint = self.checkpoint
        y, widths = self.product(
            x, names[0], lambda: [checkpoint[f"{name}.weight"] for name in names], **kind
        )
        if f"{names[0]}.bias" in checkpoint:
            biases = [checkpoint[f"{name}.bias"] for name in names]
            y += self.table(f"{names[0]}.bias", lambda: np.concatenate(biases))
            self.parameters[self.block] += sum(widths)
        return self.ops("Split", len(names), y, widths, axis=-1) if len(names) > 1 else [y]

    def linear(self, x: Value, name: str, **kind: bool) -> Value:
        return self.linears(x, name, **kind)[0]

    def rms_norm(self, x: Value, name: str, epsilon: float) -> Value:
        return self.op("RMSNormalization", x, self.weight(f"{name}.weight"), epsilon=epsilon)

    def layer_norm(self, x: Value, name: str, epsilon: float = 1e-5) -> Value:
        scale, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, scale, bias, epsilon=epsilon)

    def activate(self, x: Value, name: str) -> Value:
        match name:
            case "relu":
                return self.op("Relu", x)
            case "gelu":
                return self.op("Gelu", x)
            case "gelu_new":
                return self.op("FastGelu", x)
            case "silu" | "swish":
                return self.op("QuickGelu", x, alpha=1.0)
        raise ModelError("The activation {name} is not supported.", name=name)

    def cached(self, x: Value, shape: Sequence[int | None], dtype: Any = np.float32) -> Value:
        """Write `x` into a tensor [B, ..., K, size] that lives from step to step."""
        number = sum(name.startswith("past.") for name in self._inputs)
        past = self.input(f"past.{number}", [None, *shape], dtype)
        present = self.op("TensorScatter", past, x, self.input("slot", [None], np.int64))
        self.output(f"present.{number}", present)
        return present

    def show(self, kind: str, weights: Value, heads: int) -> None:
        """Make a layer's attention [B, heads, W, K] an output."""
        self.weights = weights
        self.heads[kind].append(heads)
        self._maps[kind].append(self.read(weights, 2) if self.prompted else weights)

    def muted(self, kind: str, y: Value, size: int) -> Value:
        """Where a lesion can silence heads of the latest layer. `y` has `size` numbers a head."""
        if not self._lesions:
            return y
        *earlier, heads = self.heads[kind]
        gates = self.input(f"gate.{kind}.{len(earlier)}", [heads])
        return y * self.op("Gather", gates, np.repeat(np.arange(heads), size))

    def blurred(self, states: Value) -> Value:
        """Where a lesion can put the mean of the encoder's states in place of each."""
        return self.input("blur", [None, None, None]) @ states if self._lesions else states

    def remember(self, name: str, value: Value) -> None:
        """An encoder output that the decoder receives at every step, as `recall(name)`."""
        self.output(f"memory.{name}", value)

    def recall(self, name: str, shape: Sequence[int | None], dtype: Any = np.float32) -> Value:
        return self.input(f"memory.{name}", [None, *shape], dtype)

    def logits(self, x: Value, table: str, gain: float = 1.0) -> Value:
        """Score every token of the vocabulary against `gain * x`, up to a constant."""
        return self._multiply(*self._evened(x, table, gain), tame=self.tame)

    def _evened(self, x: Value, table: str, gain: float) -> tuple[Value, str]:
        """`x` and the stored output table, made fit to be rounded.

        A few of the table's columns dwarf the rest, and the same channels of `x` are tiny.
        Evening them out changes no score, and removes most of a model's rounding error.
        """
        measured = cache(lambda: moments(self.checkpoint[table]))

        def evened() -> list[np.ndarray]:
            (mean, spread), chunks = measured(), float_rows([self.checkpoint[table]])
            kind = np.float32 if self._precision == "float32" else np.float16
            return [np.vstack([((rows - mean) / spread).astype(kind) for rows in chunks])]

        x *= self.table("spread", lambda: measured()[1] * gain)
        return x, self._matrix(OUTPUT, evened, fine=True, tame=self.tame)

    def choose(self, x: Value, table: str, gain: float = 1.0, bias: Value | None = None) -> None:
        """Predict the next token from the last layer's `x`."""
        self.block = "output"
        logits = self.logits(self.read(x), table, gain)
        self.predict(logits + bias if bias else logits)

    def predict(self, logits: Value) -> None:
        logprobs = self.op("LogSoftmax", logits, axis=-1)
        best, ids = self.ops("TopK", 2, logprobs, self.top())
        for name, value in ("logprobs", logprobs), ("top_logprobs", best), ("top_ids", ids):
            self.output(name, value)

    def top(self) -> Value:
        return self.input("top", [1], np.int64)

    def save(self, path: Path) -> None:
        for kind, maps in self._maps.items():  # [B, layers * heads, queries, keys]
            self.output(f"attention.{kind}", self.op("Concat", *maps, axis=1))
        for node in self._nodes:  # an Identity node would copy each output
            for names in node.input, node.output:
                names[:] = [self._outputs.get(name, name) for name in names]
        graph = helper.make_graph(
            self._nodes,
            path.stem,
            list(self._inputs.values()),
            [helper.make_empty_tensor_value_info(name) for name in self._outputs.values()],
            list(self._constants.values()),
        )
        opsets = [helper.make_opsetid("", 24), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=11)
        path.write_bytes(model.SerializeToString())
