"""From a sentence's attention to the labelled matrix that a view asks for. No widgets."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from crossglass.inference import Sentence
from crossglass.inference.alignment.words import membership, word_spans
from crossglass.inference.errors import InputError
from crossglass.inference.meaning import Reading
from crossglass.inference.runtime.vocabulary import Role, Tokens

from ..state.focus import SOURCE, TARGET, Glow, Word
from ..state.inspection import View
from ..state.language import tr

SINKS = "first", "prompt", "end"


class Axis(NamedTuple):
    labels: list[str]
    words: list[Word | None]  # where each lies in the user's text

    def lit(self, glow: Glow) -> np.ndarray:
        spans = np.array([word.span if word else (0, 0) for word in self.words]).reshape(-1, 2)
        sides = np.array([word.side if word else "" for word in self.words], str)
        return sum(
            (glow.over(side, spans) * (sides == side) for side in glow), np.zeros(len(spans))
        )


@dataclass(frozen=True, eq=False)
class Heat:
    values: np.ndarray  # [rows, columns]; NaN where the causal mask forbids looking
    rows: Axis
    columns: Axis
    title: str
    note: str  # what was done to the numbers
    sinks: dict[str, np.ndarray] = field(
        default_factory=dict
    )  # each hidden sink's share of each row

    @property
    def top(self) -> float:
        return top_of(self.values)


def top_of(values: np.ndarray) -> float:
    """The value that gets the strongest colour."""
    return max(float(np.nan_to_num(values).max(initial=0)), 1e-6)


class _Run(NamedTuple):
    """Some tokens of one text, of which the first `length` are on the axis."""

    tokens: Tokens
    side: str
    text: str
    words: np.ndarray
    length: int


class Layout:
    """How the tokens of one kind of attention are grouped, labelled and hidden."""

    def __init__(
        self, rows: _Run, columns: list[_Run], view: View, *, causal: bool = False
    ) -> None:
        self._view = view
        self.rows, row_groups = _axis([rows], view)
        self.columns, self._columns = _axis(columns, view)
        self._rows = row_groups / row_groups.sum(1, keepdims=True).clip(1e-9)
        roles = np.concatenate([run.tokens.roles[: run.length] for run in columns])
        first = (np.arange(len(roles)) == 0) & np.isin(roles, [Role.PROMPT, Role.CONTROL])
        kinds = first, (roles == Role.PROMPT) & ~first, (roles == Role.CONTROL) & ~first
        self._sinks = (
            {} if view.raw else {n: k for n, k in zip(SINKS, kinds, strict=True) if k.any()}
        )
        self._masked = np.zeros((len(self._rows), len(self._columns)), bool)
        if causal:
            seen = np.tri(rows.length, len(roles), len(roles) - rows.length, np.float32)
            self._masked = self._rows @ seen @ self._columns.T == 0

    def values(self, attention: np.ndarray) -> np.ndarray:
        """[..., queries, keys] to [..., rows, columns]."""
        cut = attention[..., : self._rows.shape[1], : self._columns.shape[1]].astype(np.float32)
        values = self._rows @ cut @ self._columns.T
        if self._sinks:
            values /= values.sum(-1, keepdims=True).clip(1e-9)
        return np.where(self._masked, np.nan, values)

    def heat(self, attention: np.ndarray, title: str) -> Heat:
        cut = self._rows @ attention[: self._rows.shape[1], : self._columns.shape[1]].astype(
            np.float32
        )
        sinks = {name: cut[:, hidden].sum(1) for name, hidden in self._sinks.items()}
        note = tr("Sinks hidden, rows rescaled") if sinks else tr("Raw attention")
        note += tr(", by word") if self._view.words else ""
        return Heat(self.values(attention), self.rows, self.columns, title, note, sinks)


def shown(token: str) -> str:
    """A token's text with its spaces and line breaks made visible."""
    return token.replace("\n", "↵").replace("\t", "⇥").replace(" ", "·") or "∅"


def _axis(runs: list[_Run], view: View) -> tuple[Axis, np.ndarray]:
    """The axis, and [its items, tokens]: which tokens each stands for."""
    items, offset, total = [], 0, sum(run.length for run in runs)
    for run in runs:
        own: list[tuple[str, Word | None, np.ndarray]] = []
        if view.words:
            for (start, end), members in zip(
                run.words.tolist(), membership(run.words, run.tokens), strict=True
            ):
                own.append((run.text[start:end], Word(run.side, (start, end)), members))
        for places, text in run.tokens.groups():
            written = run.tokens.roles[places[0]] in (Role.SOURCE, Role.TARGET)
            if (not view.words) if written else view.raw:
                span = int(run.tokens.spans[places[0], 0]), int(run.tokens.spans[places[-1], 1])
                members = np.zeros(len(run.tokens), np.float32)
                members[places.start : places.stop] = 1
                own.append((shown(text), Word(run.side, span) if written else None, members))
        for text, word, members in sorted(own, key=lambda item: int((item[2] > 0).argmax())):
            if members[: run.length].any():
                items.append((text, word, offset, members[: run.length]))
        offset += run.length
    groups = np.zeros((len(items), total), np.float32)
    for group, (*_, start, members) in zip(groups, items, strict=True):
        group[start : start + len(members)] = members
    return Axis([item[0] for item in items], [item[1] for item in items]), groups


def kind_name(kind: str) -> str:
    return {
        "encoder": tr("Encoder"),
        "decoder": tr("Causal decoder"),
        "cross": tr("Cross"),
        "meaning": tr("Encoder-only model"),
        "alignment": tr("Word alignment"),
    }[kind]


def layout(
    sentence: Sentence,
    view: View,
    step: int | None = None,
    sides: tuple[str, str] = (SOURCE, TARGET),
) -> Layout:
    """With `step`, only as far as that many tokens had been chosen."""
    count = min(step or len(sentence.target), len(sentence.target))
    read, prompt = (
        _Run(tokens, sides[0], sentence.source, sentence.alignment.source, len(tokens))
        for tokens in (sentence.given.read, sentence.given.prompt)
    )
    written = _Run(sentence.target, sides[1], sentence.text, sentence.alignment.target, count)
    if view.kind == "decoder":  # row t is the step that chose token t, and so sees up to t - 1
        return Layout(written, [prompt, written._replace(length=count - 1)], view, causal=True)
    return Layout(read if view.kind == "encoder" else written, [read], view)


def reading_layout(reading: Reading, view: View) -> Layout:
    run = _Run(
        reading.tokens,
        SOURCE,
        reading.text,
        word_spans(reading.text, reading.tokens),
        len(reading.tokens),
    )
    return Layout(run, [run], view)


def head_heat(maps: np.ndarray, arranged: Layout, view: View, model: str) -> Heat:
    layers, heads = maps.shape[:2]
    if not (0 <= (view.layer or 0) < layers and 0 <= (view.head or 0) < heads):
        raise InputError(
            "This attention has {layers} layers of {heads} heads, counted from 0.",
            layers=layers,
            heads=heads,
        )
    chosen = tuple(slice(None) if n is None else slice(n, n + 1) for n in (view.layer, view.head))
    layer = tr("all layers") if view.layer is None else tr("layer {n}", n=view.layer)
    head = tr("mean of heads") if view.head is None else tr("head {n}", n=view.head)
    return arranged.heat(
        maps[chosen].mean((0, 1)), f"{model} · {kind_name(view.kind)} · {layer} · {head}"
    )


def heat(
    sentence: Sentence,
    view: View,
    step: int | None = None,
    sides: tuple[str, str] = (SOURCE, TARGET),
) -> Heat:
    if view.kind != "alignment":
        if view.kind not in sentence.attention:
            raise InputError("{name} has no {kind} attention.", name=sentence.model, kind=view.kind)
        return head_heat(
            sentence.attention[view.kind], layout(sentence, view, step, sides), view, sentence.model
        )
    title = f"{sentence.model} · {kind_name(view.kind)}"
    if not view.words:
        return layout(sentence, view, step, sides).heat(sentence.aligned, title)
    source, target, strength = sentence.alignment
    count = (
        int((target[:, 0] < sentence.target.spans[:step, 1].max()).sum()) if step else len(target)
    )
    rows, columns = (
        Axis(
            [text[a:b] for a, b in spans.tolist()], [Word(side, (a, b)) for a, b in spans.tolist()]
        )
        for side, text, spans in (
            (sides[1], sentence.text, target[:count]),
            (sides[0], sentence.source, source),
        )
    )
    return Heat(
        strength[:count].astype(np.float32),
        rows,
        columns,
        title,
        tr("Link strength, from the heads that align"),
    )
