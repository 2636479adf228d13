"""The one protocol: start from a batch of sources, then step by any tokens after any others.

A sentence's KV cache only grows. Each token takes a slot in it, and a hypothesis is the list of
slots that it may see. So beams share their common past, and reordering or backing up copies
nothing: a strategy just feeds a token after other slots.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from .copying import copyable
from .encode import Lesions, encode
from .model import Input, Model, Source, padded
from .vocabulary import Role

NO_SLOTS = np.zeros(0, np.int64)
_POSITIONS = np.arange(4096)


class Feed(NamedTuple):
    """Tokens to run, each after the one before it."""

    after: np.ndarray  # the slots of everything before the first
    inputs: Sequence[Input]
    reads: int = 1  # how many of the last inputs are asked what comes next
    expected: Sequence[int] = ()  # for each of those, a token to score even if it is unlikely


class Prediction(NamedTuple):
    """What the model made of one hypothesis at one step."""

    ids: list[int]  # the likeliest next tokens, best first
    logprobs: list[float]
    slots: np.ndarray
    watched: np.ndarray  # [watched heads, tokens read]: attention on the source
    decoder: np.ndarray | None  # [layers * heads, keys]
    cross: np.ndarray | None  # [layers * heads, source tokens]
    clock: float  # seconds that the run has taken so far
    cache_bytes: int
    unbridged: tuple[int, list[float]] | None  # a hybrid's GPT alone: its choice, its `logprobs`


@dataclass(frozen=True)
class Options:
    top: int = 10
    watch: Sequence[int] = ()  # heads of the aligning attention, counted through the layers
    attention: bool = False  # whether to keep every head
    cache_prefix: bool = True
    bridge: float = 1.0
    lesions: Lesions = Lesions()  # noqa: RUF009  (it is frozen)


class Run:
    def __init__(self, model: Model, sources: Sequence[Source], options: Options) -> None:
        began = perf_counter()
        self._model, self._options, self.sources = model, options, list(sources)
        self._session = model.session("decoder", lesions=bool(options.lesions))
        self._watch = np.array(options.watch, np.int64)[:, None]
        self._rows: dict[str, np.ndarray] = {}  # inputs that have a row for each sentence
        self._fixed = {"top": np.array([options.top])}
        self._fixed |= options.lesions.gates(model, ["decoder", "cross"])
        self._padding: np.ndarray | None = None
        self.encoder_attention: np.ndarray | None = None  # [B, layers * heads, S, S]
        if read := [source.encoder for source in sources if source.encoder is not None]:
            self._rows = encode(model, read, options.lesions, attention=options.attention)
            self.encoder_attention = self._rows.pop("attention.encoder", None)
            real = padded([tokens.ids for tokens in read])[1]
            self._padding = np.where(real, 0, -1e9).astype(np.float32)[:, None, None]
        self._wanted = ["top_ids", "top_logprobs", "logprobs"]
        if model.architecture.style == "hybrid":
            self._fixed["strength"] = np.array(options.bridge, np.float32)
            self._rows["first"] = np.array([[[len(s.prompt) - 1]] for s in sources])
            self._rows["copyable"] = padded([copyable(source) for source in sources])[0]
            self._wanted.append("unbridged")
        shown = ("decoder", "cross") if options.attention else [model.architecture.aligning]
        self._wanted += [f"attention.{k}" for k in shown if k in model.architecture.heads]
        pasts = [i for i in self._session.get_inputs() if i.name.startswith("past.")]
        self._past_names = [past.name for past in pasts]
        self._past_shapes = [(past.shape[1], past.shape[3]) for past in pasts]
        self._names = [*self._wanted, *(f"present.{n[5:]}" for n in self._past_names)]
        self.clear()
        self.encode_seconds = self.clock = perf_counter() - began

    def clear(self) -> None:
        """Empty the KV cache."""
        source_length = 0 if self._padding is None else self._padding.shape[3]
        self._past = [
            np.zeros((len(self.sources), heads, 0, size or source_length), np.float32)
            for heads, size in self._past_shapes
        ]

    def keep(self, rows: Sequence[int]) -> None:
        """Drop the other sentences from the batch."""
        rows = list(rows)
        self.sources = [self.sources[row] for row in rows]
        self._past = [past[rows] for past in self._past]
        self._rows = {name: value[rows] for name, value in self._rows.items()}
        self._padding = None if self._padding is None else self._padding[rows]

    def restore_prefix(self) -> int:
        """Fill the cache with the start that these prompts share with all others. Its length.

        A GPT's instructions and examples come before the source, so they are run only once.
        """
        model, prompt = self._model, self.sources[0].prompt
        varying = np.flatnonzero(prompt.roles == Role.SOURCE)
        ids = prompt.ids[: varying[0] if len(varying) else len(prompt) - 1].tolist()
        shared = all(source.prompt.ids[: len(ids)].tolist() == ids for source in self.sources)
        if not ids or not shared or self._options.lesions or not self._options.cache_prefix:
            return 0
        known, tensors = model.prefix
        if known != ids:
            alone = Run(model, self.sources[:1], Options())
            alone.step([[Feed(NO_SLOTS, ids)]])
            tensors = alone._past
            model.prefix = ids, tensors
        self._past = [  # a bridge's own cache is never read this early, so it may be blank
            np.repeat(tensor, len(self.sources), 0)
            if size
            else np.zeros((*empty.shape[:2], len(ids), empty.shape[3]), np.float32)
            for tensor, empty, (_, size) in zip(tensors, self._past, self._past_shapes, strict=True)
        ]
        return len(ids)

    def step(self, rows: Sequence[Sequence[Feed]]) -> list[list[Prediction]]:
        """Run each sentence's feeds. Gives, for each, a prediction for every token read."""
        began = perf_counter()
        feed, paths = self._lay_out(rows)
        feed.update(zip(self._past_names, self._past, strict=True))
        results = self._session.run(self._names, feed)
        self._past = results[len(self._wanted) :]
        self.outputs = dict(zip(self._wanted, results, strict=False))
        cache_bytes = sum([past.nbytes for past in self._past]) // len(rows)
        self.clock += perf_counter() - began
        return [self._predictions(b, row, paths[b], cache_bytes) for b, row in enumerate(rows)]

    def _lay_out(
        self, rows: Sequence[Sequence[Feed]]
    ) -> tuple[dict[str, np.ndarray], list[list[np.ndarray]]]:
        """Give each input a slot: first those that only fill the cache, then those to be read."""
        old = self._past[0].shape[2]
        reads = max([sum([feed.reads for feed in row]) for row in rows])
        unread = max([sum([len(feed.inputs) - feed.reads for feed in row]) for row in rows])
        width = unread + reads
        ids, position = np.zeros((2, len(rows), width), np.int64)
        keys = np.full((len(rows), width, old + width), -1)
        mixes, paths = [], []
        for b, row in enumerate(rows):
            early, late, row_paths = 0, unread, []
            for after, inputs, count, _ in row:
                quiet, known = len(inputs) - count, len(after)
                places = [*range(early, early + quiet), *range(late, late + count)]
                early, late = early + quiet, late + count
                slots = np.concatenate([after, [old + place for place in places]])
                for n, (place, token) in enumerate(zip(places, inputs, strict=True), known + 1):
                    if isinstance(token, tuple):
                        mixes.append((b, place, token))
                        token = token[0][0]
                    ids[b, place], position[b, place] = token, n - 1
                    keys[b, place][slots[:n]] = _POSITIONS[:n]
                    if place >= unread:
                        row_paths.append(slots[:n])
            paths.append(row_paths)
        x = self._model.embed("decoder", ids)
        for b, place, mix in mixes:
            x[b, place] = self._model.blend(mix)
        feed = {"x": x, "position": position, "keys": keys, "read": np.array([-reads])}
        if self._padding is not None:
            feed["source_mask"] = self._padding.repeat(width, 2)
        if "first" in self._rows:
            feed["ids"] = ids
        return feed | self._rows | self._fixed, paths

    def _predictions(
        self, b: int, row: Sequence[Feed], paths: list[np.ndarray], cache_bytes: int
    ) -> list[Prediction]:
        out, source, whole = self.outputs, self.sources[b], self._options.attention
        all_ids, all_logprobs = out["top_ids"][b].tolist(), out["top_logprobs"][b].tolist()
        expected = [token for feed in row for token in feed.expected]
        own, cross, seen = out.get("attention.decoder"), out.get("attention.cross"), source.read
        predictions = []
        for n, slots in enumerate(paths):
            ids, logprobs = all_ids[n], all_logprobs[n]
            if n < len(expected) and expected[n] not in ids:
                ids.append(expected[n])
                logprobs.append(float(out["logprobs"][b, n, expected[n]]))
            if cross is None:
                watched = out["attention.decoder"][b, :, n][self._watch, slots[: len(seen)]]
            else:
                watched = cross[b, :, n, : len(seen)].take(self._watch[:, 0], 0)
            alone = out["unbridged"][b, n] if "unbridged" in out else None
            predictions.append(
                Prediction(
                    ids,
                    logprobs,
                    slots,
                    watched,
                    own[b, :, n].take(slots, 1) if whole and own is not None else None,
                    cross[b, :, n, : len(seen)] if whole and cross is not None else None,
                    self.clock,
                    cache_bytes,
                    None if alone is None else (int(alone.argmax()), alone[ids].tolist()),
                )
            )
        return predictions
