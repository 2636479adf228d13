"""A compiled model in memory: its graphs, embeddings and vocabularies."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from .cache import Memory, Slot
from .derived import ROWS, vnni_weights
from .session import DTYPES, Session, default_threads, open_session, saturates, workers
from .stored import WEIGHTS, Stored, TiedTable
from .vocabulary import Role, Tokens, load_vocabulary

MOST_BULK = 1 << 30  # bytes of weights, which the graphs for long texts hold again
Mix = tuple[tuple[int, float], ...]  # tokens and their weights, heaviest first
Input = int | Mix


@dataclass(frozen=True)
class Architecture:
    """What the compiler saw in the checkpoint. Panels draw the model from this."""

    style: str  # "gpt", "t5", "hybrid" or "encoder"
    norm: dict[str, str]  # by graph: "before" or "after" each block
    widths: dict[str, int]  # by graph
    heads: dict[str, tuple[int, int]]  # by kind of attention: layers, and heads in each
    parameters: dict[str, int]  # by block, such as "decoder.feed_forward"
    precision: str
    weight_bytes: int
    positions: int
    start: int | None
    end: int  # the usual one
    ends: list[int]
    folders: dict[str, str]  # by graph: where its vocabulary is
    embeddings: dict[str, str]  # by graph: the file of its embedding table
    tokens: int  # that a step scores
    tied: dict[str, Any]  # by graph: where the output table is `Stored`, if it serves as that

    @classmethod
    def read(cls, folder: Path) -> "Architecture":
        return cls(**json.loads((folder / "architecture.json").read_bytes()))

    @property
    def size(self) -> int:
        return sum(self.parameters.values())

    @property
    def aligning(self) -> str:
        """The kind of attention by which the translation looks at the source."""
        return "cross" if "cross" in self.heads else "decoder"


class Prompts(NamedTuple):
    """The wording around the text, for each graph that reads it."""

    encoder: str | None = None
    decoder: str | None = None


class Source(NamedTuple):
    """One sentence as the model is given it."""

    encoder: Tokens | None
    prompt: Tokens  # what the decoder reads before it writes: one start token, or a GPT's prompt

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> "Source":
        """The same tokens, with their spans in another text."""
        encoder, prompt = self
        return Source(encoder and encoder.at(move(encoder.spans)), prompt.at(move(prompt.spans)))

    @property
    def read(self) -> Tokens:
        """The tokens that the aligning attention looks at."""
        return self.prompt if self.encoder is None else self.encoder


def graph_file(graph: str, variant: str, rows: bool) -> str:
    """With `rows`, the one for processors without VNNI."""
    return graph + f"-{variant}" * bool(variant) + ".rows" * rows + ".onnx"


def lacks_rows(folder: Path) -> bool:
    """Whether this processor needs `write_rows` before it can run that compiled folder."""
    return not (folder / ROWS).exists() and saturates(folder)


class Model:
    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self.folder = folder
        self.architecture = architecture = Architecture.read(folder)
        self.ends = frozenset(architecture.ends)
        self.threads = threads or default_threads()
        self._rows = saturates(folder)
        self._opening = {graph: Lock() for graph in architecture.folders}
        self._sessions: dict[str, Session] = {}
        self._slots: dict[str, list[Slot]] = {}
        self._tables = {
            graph: TiedTable(folder / name, folder / WEIGHTS, Stored(*architecture.tied[graph]))
            if graph in architecture.tied
            else np.asarray(np.load(folder / name, mmap_mode="r"))
            for graph, name in architecture.embeddings.items()
        }
        places = architecture.folders
        reading, writing = (folder / places[g] for g in (max(places), min(places)))
        self.source_vocabulary = load_vocabulary(reading, "source")
        shared = reading == writing and not (reading / "source.spm").exists()
        self.vocabulary = self.source_vocabulary if shared else load_vocabulary(writing, "target")
        self.idle: dict[str, list[Memory]] = defaultdict(list)  # of finished caches, by variant
        # What stands for a GPT prompt's fixed start, and the cache that it leaves.
        self.prefix: tuple[object, dict[Slot, np.ndarray]] = None, {}

    def open(self, variant: str = "") -> None:
        """Load the graphs now, and not within the first sentence's time."""
        for graph in sorted(self.architecture.folders):  # the decoder needs most room to load
            self.session(graph, variant)

    def session(self, graph: str, variant: str = "") -> Session:
        name = graph_file(graph, variant, self._rows)
        with self._opening[graph]:
            if name not in self._sessions:
                path, threads, weights = self.folder / name, self.threads, None
                if variant == "bulk":  # several workers run it, and take the place of its threads
                    threads -= workers(threads) - 1
                    weights = None if self._rows else vnni_weights(path)
                self._sessions[name] = open_session(path, threads, weights)
            return self._sessions[name]

    @property
    def has_bulk(self) -> bool:
        small = self.architecture.weight_bytes <= MOST_BULK
        return small and (self.folder / graph_file("decoder", "bulk", self._rows)).exists()

    def slots(self, variant: str) -> list[Slot]:
        """What a token adds to each tensor of the KV cache."""
        if variant not in self._slots:
            self._slots[variant] = [
                Slot(tuple(past.shape[1:-2]), past.shape[-1], DTYPES[past.type])
                for past in self.session("decoder", variant).get_inputs()
                if past.name.startswith("past.")
            ]
        return self._slots[variant]

    def source(self, prompts: Prompts, text: str) -> Source:
        encoder = self.source_vocabulary.prompt(prompts.encoder, text) if prompts.encoder else None
        if prompts.decoder:
            return Source(encoder, self.vocabulary.prompt(prompts.decoder, text))
        ids = np.array([self.architecture.start or 0], np.int32)
        roles, spans = np.array([Role.CONTROL], np.uint8), np.zeros((1, 2), np.int32)
        return Source(encoder, Tokens(ids, roles, spans, self.vocabulary))

    def target(self, prompts: Prompts, text: str) -> Tokens:
        """A given translation, as the tokens that the model would have had to choose."""
        continues = bool(prompts.decoder) and str(prompts.decoder).endswith(":")
        before, after = (" ", "\n") if continues else ("", "")  # as in the prompt's examples
        ids, offsets = self.vocabulary.split(before + text + after, framed=False)
        if not ids or ids[-1] not in self.ends:
            ids, offsets = [*ids, self.architecture.end], [*offsets, (len(text) + 1,) * 2]
        spans = np.clip(np.array(offsets, np.int32) - len(before), 0, len(text))
        roles = np.array([Role.TARGET] * (len(ids) - 1) + [Role.CONTROL], np.uint8)
        return Tokens(np.array(ids, np.int32), roles, spans, self.vocabulary)

    def embed(self, graph: str, ids: np.ndarray) -> np.ndarray:
        return self._tables[graph][ids].astype(np.float32, copy=False)

    def blend(self, mix: Mix) -> np.ndarray:
        ids, weights = zip(*mix, strict=True)
        return np.array(weights, np.float32) @ self.embed("decoder", np.array(ids))


def padded(rows: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of different lengths as one array, and which of its places are real."""
    real = np.arange(max(map(len, rows))) < np.array([len(row) for row in rows])[:, None]
    array = np.zeros(real.shape + rows[0].shape[1:], rows[0].dtype)
    array[real] = np.concatenate(rows)
    return array, real
