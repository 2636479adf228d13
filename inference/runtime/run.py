"""The one protocol: start from a batch of sources, then step by any tokens after any others.

Each token takes a slot in its sentence's KV cache, and a hypothesis is the list of slots that it
may see. So beams share their common past, and reordering or backing up copies nothing: a
strategy just feeds a token after other slots.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np

from .cache import Cache
from .copying import copyable
from .encode import CHUNK, Lesions, encode
from .model import Input, Model, Source, padded
from .session import Call
from .vocabulary import Role

NO_SLOTS = np.zeros(0, np.int64)
_COUNTING = np.arange(1 << 16)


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
    on_cache: np.ndarray | None  # [layers * heads, every slot]
    cross: np.ndarray | None  # [layers * heads, source tokens]
    clock: float  # seconds that the run has taken so far
    cache_bytes: int  # of `slots`
    unbridged: tuple[int, list[float]] | None  # a hybrid's GPT alone: its choice, its `logprobs`

    @property
    def decoder(self) -> np.ndarray | None:
        """[layers * heads, keys]: attention on this hypothesis's own past."""
        if self.on_cache is None:
            return None
        unbroken = self.slots[-1] == len(self.slots) - 1
        return (
            self.on_cache[:, : len(self.slots)] if unbroken else self.on_cache.take(self.slots, 1)
        )


@dataclass(frozen=True)
class Options:
    top: int = 10
    watch: Sequence[int] = ()  # heads of the aligning attention, counted through the layers
    attention: bool = False  # whether to keep every head
    cache_prefix: bool = True
    bridge: float = 1.0
    lesions: Lesions = Lesions()  # noqa: RUF009  (it is frozen)
    bulk: bool = False  # whether to use the graphs for long texts, which take no `expected`
    prune: bool = False  # set it if a feed only ever follows a prediction of the step before


class Run:
    def __init__(self, model: Model, sources: Sequence[Source], options: Options) -> None:
        variant = "lesions" if options.lesions else "bulk" if options.bulk else ""
        model.open(variant)
        began = perf_counter()
        self._model, self._options, self.sources = model, options, list(sources)
        self._watch = np.array(options.watch, np.int64)
        self._rows: dict[str, np.ndarray] = {}  # inputs that have a row for each sentence
        self._fixed = {"top": np.array([options.top])}
        self._fixed |= options.lesions.gates(model, ["decoder", "cross"])
        self._padding: np.ndarray | None = None
        self.encoder_attention: np.ndarray | None = None  # [B, layers * heads, S, S]
        if read := [source.encoder for source in sources if source.encoder is not None]:
            self._rows = encode(
                model, read, options.lesions, attention=options.attention, variant=variant
            )
            self.encoder_attention = self._rows.pop("attention.encoder", None)
            real = padded([tokens.ids for tokens in read])[1]
            self._padding = np.where(real, 0, -1e9).astype(np.float32)[:, None, None]
        wanted = ["top_ids", "top_logprobs"] + ["logprobs"] * (not options.bulk)
        if model.architecture.style == "hybrid":
            self._fixed["strength"] = np.array([options.bridge], np.float32)
            self._rows["first"] = np.array([[[len(s.prompt) - 1]] for s in sources])
            self._rows["copyable"] = padded([copyable(source) for source in sources])[0]
            wanted.append("unbridged")
        shown = ("decoder", "cross") if options.attention else [model.architecture.aligning]
        self._shown = [kind for kind in shown if kind in model.architecture.heads]
        wanted += [f"attention.{kind}" for kind in self._shown]
        self._call = Call(model.session("decoder", variant), wanted)
        longest = max(map(len, read), default=0)
        self._cache = Cache(len(sources), model.slots(variant), longest, model.idle[variant])
        self._moved = True
        self.encode_seconds = self.clock = perf_counter() - began

    def clear(self) -> None:
        """Empty the KV cache."""
        self._cache.used = 0

    def forget(self, count: int) -> None:
        """Free the last few slots."""
        self._cache.used -= count

    def drop(self, rows: Collection[int]) -> list[int]:
        """Take sentences out of the batch. The last ones move up; gives each row's old place."""
        size = len(self.sources) - len(rows)
        movers = (row for row in range(size, len(self.sources)) if row not in rows)
        kept = [next(movers) if row in rows else row for row in range(size)]
        self.sources = [self.sources[row] for row in kept]
        moves = [(new, old) for new, old in enumerate(kept) if new != old]
        self._cache.drop(moves, size)
        for tensor in self._rows.values():
            for new, old in moves:
                tensor[new] = tensor[old]
        self._rows = {name: value[:size] for name, value in self._rows.items()}
        self._padding = None if self._padding is None else self._padding[kept]
        self._moved = True
        return kept

    def restore_prefix(self) -> int:
        """Fill the cache with the start that these prompts share with all others. Its length.

        A GPT's instructions and examples come before the source, so they are run only once.
        """
        model, prompt = self._model, self.sources[0].prompt
        varying = np.flatnonzero(prompt.roles == Role.SOURCE)
        ids = prompt.ids[: varying[0] if len(varying) else len(prompt) - 1].tolist()
        if ids and model.vocabulary.bytes(ids[-1]) == b" ":  # a token of its own before a digit
            ids.pop()
        shared = all(source.prompt.ids[: len(ids)].tolist() == ids for source in self.sources)
        if not ids or not shared or self._options.lesions or not self._options.cache_prefix:
            return 0
        known, stacks = model.prefix
        if known != (ids, bulk := self._options.bulk):
            alone = Run(model, self.sources[:1], Options(bulk=bulk))
            alone.step([[Feed(NO_SLOTS, ids)]])
            # A bridge's coverage has no size. It is never read this early, so it may be blank.
            filled = alone._cache.stacks.items()
            stacks = {kind: stack[..., : len(ids), :].copy() for kind, stack in filled if kind.size}
            model.prefix = (ids, bulk), stacks
        self._cache.reserve(max(len(source.prompt) for source in self.sources), 1)
        for kind, stack in stacks.items():
            self._cache.stacks[kind][..., : len(ids), :] = stack
        self._cache.used = len(ids)
        return len(ids)

    def step(self, rows: Sequence[Sequence[Feed]]) -> list[list[Prediction]]:
        """Run each sentence's feeds. Gives, for each, a prediction for every token read."""
        began = perf_counter()
        unread, reads = _widths(rows)
        if self._cache.used + unread + reads > self._cache.room:
            rows = self._pruned(rows) if self._options.prune else rows
            self._moved |= self._cache.reserve(unread + reads, max(map(len, rows)))
        self.clock += perf_counter() - began
        predictions, start, calls = [], 0, 0
        while start < len(rows):  # prompts go a few at a time, as an encoder's sources do
            size = max(CHUNK // sum(_widths(rows[start : start + 1])), 1) if unread else len(rows)
            predictions += self._run(rows[start : start + size], slice(start, start + size))
            start, calls = start + size, calls + 1
        self._cache.used += unread + reads
        if calls > 1:  # the first sentences had to wait for the last
            return [[one._replace(clock=self.clock) for one in row] for row in predictions]
        return predictions

    def _run(self, rows: Sequence[Sequence[Feed]], part: slice) -> list[list[Prediction]]:
        began = perf_counter()
        feed, paths = self._lay_out(rows)
        if self._padding is not None:
            feed["source_mask"] = self._padding[part].repeat(feed["x"].shape[1], 2)
        if self._moved or len(rows) < len(self.sources):
            own = {name: value[part] for name, value in self._rows.items()}
            self._call.hold(own | self._fixed, self._cache.tensors(part))
            self._moved = len(rows) < len(self.sources)
        self.outputs: dict[str, np.ndarray] = {}  # so that the next can have their memory
        self.outputs = self._call(feed)
        self.clock += perf_counter() - began
        return self._predictions(rows, self.sources[part], paths)

    def _lay_out(
        self, rows: Sequence[Sequence[Feed]]
    ) -> tuple[dict[str, np.ndarray], list[list[np.ndarray]]]:
        """Give each input a slot: first those that only fill the cache, then those to be read."""
        unread, reads = _widths(rows)
        width = unread + reads
        old = self._cache.used
        ids, position = [0] * (len(rows) * width), [0] * (len(rows) * width)
        keys = np.full((len(rows) * width, self._cache.room), -1)
        mixes, paths = [], []
        for b, row in enumerate(rows):
            early, late, row_paths = iter(range(unread)), iter(range(unread, width)), []
            for slots, inputs, count, _ in row:
                for n, token in enumerate(inputs, count - len(inputs)):
                    place = next(late if n >= 0 else early)
                    at = b * width + place
                    if isinstance(token, tuple):
                        mixes.append((at, token))
                        token = token[0][0]
                    ids[at], position[at] = token, len(slots)
                    slots = np.concatenate([slots, _COUNTING[old + place : old + place + 1]])
                    keys[at][slots] = _COUNTING[: len(slots)]
                    if n >= 0:
                        row_paths.append(slots)
            paths.append(row_paths)
        numbers = np.array([ids, position]).reshape(2, len(rows), width)
        x = self._model.embed("decoder", numbers[0])
        for at, mix in mixes:
            x[divmod(at, width)] = self._model.blend(mix)
        feed = {"x": x, "position": numbers[1], "keys": keys.reshape(len(rows), width, -1)}
        feed |= {"read": np.array([-reads]), "slot": np.array([old] * len(rows))}
        if "first" in self._rows:
            feed["ids"] = numbers[0]
        return feed, paths

    def _pruned(self, rows: Sequence[Sequence[Feed]]) -> Sequence[Sequence[Feed]]:
        """The same feeds, after the cache has let go of every slot that none of them sees."""
        if not self._cache.used:
            return rows
        seen = np.zeros((len(rows), self._cache.used), bool)
        for own, row in zip(seen, rows, strict=True):
            own[np.concatenate([feed.after for feed in row])] = True
        return [
            [feed._replace(after=places[feed.after]) for feed in row]
            for places, row in zip(self._cache.keep(seen), rows, strict=True)
        ]

    def _predictions(
        self, rows: Sequence[Sequence[Feed]], sources: list[Source], paths: list[list[np.ndarray]]
    ) -> list[list[Prediction]]:
        out, whole = self.outputs, self._options.attention
        all_ids, all_logprobs = out["top_ids"].tolist(), out["top_logprobs"].tolist()
        maps = {kind: out[f"attention.{kind}"][:, :, -len(all_ids[0]) :] for kind in self._shown}
        own, cross = maps.get("decoder"), maps.get("cross")
        watching = maps[self._model.architecture.aligning].take(self._watch, 1)
        predictions: list[list[Prediction]] = [[] for _ in rows]
        for b, row in enumerate(rows):
            expected = [token for feed in row for token in feed.expected]
            seen = len(sources[b].read.ids)
            for n, slots in enumerate(paths[b]):
                ids, logprobs = all_ids[b][n], all_logprobs[b][n]
                if n < len(expected) and expected[n] not in ids:
                    ids.append(expected[n])
                    logprobs.append(float(out["logprobs"][b, n, expected[n]]))
                watched = watching[b, :, n]
                alone = out["unbridged"][b, n] if "unbridged" in out else None
                predictions[b].append(
                    Prediction(
                        ids,
                        logprobs,
                        slots,
                        watched.take(slots[:seen], 1) if cross is None else watched[:, :seen],
                        own[b, :, n] if whole and own is not None else None,
                        cross[b, :, n, :seen] if whole and cross is not None else None,
                        self.clock,
                        len(slots) * self._cache.slot_bytes,
                        None if alone is None else (int(alone.argmax()), alone[ids].tolist()),
                    )
                )
        return predictions


def _widths(rows: Sequence[Sequence[Feed]]) -> tuple[int, int]:
    """The most inputs of any sentence that only fill the cache, and the most that are read."""
    unread = max([sum([len(feed.inputs) - feed.reads for feed in row]) for row in rows])
    return unread, max([sum([feed.reads for feed in row]) for row in rows])
