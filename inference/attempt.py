"""One try at a sentence: from the text to the model's task, and from its steps to a `Sentence`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter

import numpy as np

from .alignment.aligner import LINKED, Alignment
from .checkpoints.catalog import name_languages
from .checkpoints.library import Loaded
from .decoding.driver import Search, Task
from .decoding.settings import Decoding
from .decoding.steps import Step
from .languages import Pair
from .records import Alternative, Branch, Choices, Sentence, Timings
from .runtime.model import Input, Prompts
from .runtime.run import Prediction
from .runtime.vocabulary import Role, Tokens
from .text.checks import Flag, check
from .text.gaps import fill, has_gaps
from .text.prepare import Prepared, StandIn, restore
from .text.rewrite import Rewrite

CANDIDATES = 10  # kept for each token


def prompts_for(model: Loaded, pair: Pair, decoding: Decoding) -> Prompts:
    """The user's own prompt replaces a GPT's if there is one, and otherwise the encoder's."""
    prompts = model.entry.prompts(pair)
    if decoding.prompt is None:
        return prompts
    wording = name_languages(decoding.prompt, pair)
    return prompts._replace(decoder=wording) if prompts.decoder else Prompts(wording)


class Attempt:
    def __init__(
        self,
        model: Loaded,
        pair: Pair,
        decoding: Decoding,
        prepared: Prepared,
        prefix: Sequence[Input] = (),
        *,
        no_repeat: int = 0,
        only_prefix: bool = False,
    ) -> None:
        self.model, self.pair, self.decoding, self.prepared = model, pair, decoding, prepared
        began = perf_counter()
        source = model.source(prompts_for(model, pair, decoding), prepared.text)
        self._tokenise = perf_counter() - began
        unknown = has_gaps(model.vocabulary, pair.target)
        self.task = Task(source, prefix, no_repeat, only_prefix, unknown)
        self._given = source.moved(prepared.to_source)

    def sentence(
        self, search: Search, step: Step | None = None, written: tuple[str, Tokens] | None = None
    ) -> Sentence:
        """The search's best hypothesis so far, or another. A finished one is checked.

        If the tokens were forced from a text, `written` is that text and their places in it.
        """
        step = step or search.best
        chain = step.chain()
        predictions = [link.prediction for link in chain if link.prediction]
        text, target, lost = self._spell(step.tokens)
        text, target = written or (text, target)
        aligner, watched = self.model.aligner, np.array([p.watched for p in predictions])
        align = partial(aligner.words, watched, self.prepared.source, self._given.read)
        lost = lost if search.finished and not written else []
        for stand_in in lost:
            text, target = self._put_back(stand_in, text, target, align(text, target))
        clock = np.array([search.encode_seconds, *(p.clock for p in predictions)], np.float32)
        total = self._tokenise + search.seconds
        sentence = Sentence(
            self.prepared.source,
            text,
            self.model.entry.id,
            self.model.architecture,
            self.pair,
            self.decoding,
            self.prepared,
            self._given,
            target,
            _choices(chain, predictions),
            aligner.tokens(watched),
            align(text, target),
            Timings(self._tokenise, search.encode_seconds, np.diff(clock), total, search.batch),
            committed=None if search.finished else search.committed,
            supplied=written is not None,
            attention=self._attention(search, predictions),
            branches=tuple(Branch(tokens, tried.logprob) for tokens, tried in search.tried.items()),
            alternatives=tuple(
                Alternative(self._spell(other.tokens)[0], other.tokens, other.mean)
                for other in search.finished[:6]
                if search.tried and other is not step
            ),
        )
        return self._checked(sentence, lost) if search.finished and not written else sentence

    def _spell(self, tokens: Sequence[int]) -> tuple[str, Tokens, list[StandIn]]:
        guess = partial(fill, self.pair.target)
        output, target = self.model.vocabulary.spell(tokens, self.model.ends, guess)
        edits, lost = restore(self.prepared, output, self.pair)
        if not edits:
            return output, target, lost
        rewrite = Rewrite(output, edits)
        return rewrite.text, target.at(rewrite.forward(target.spans)), lost

    def _checked(self, sentence: Sentence, lost: list[StandIn]) -> Sentence:
        kept = [
            t for s in self.prepared.stand_ins for t in (s.text, sentence.source[slice(*s.span)])
        ]
        flags = check(
            sentence.source,
            sentence.text,
            self.pair,
            sentence.alignment,
            self._given.read.spans,
            kept,
        )
        for stand_in in lost:
            at = sentence.text.rfind(stand_in.text)
            flags.append(Flag("placed", stand_in.span, (at, at + len(stand_in.text))))
        target = sentence.target
        unwritten = (target.ids == target.vocabulary.unknown) & (target.roles == Role.CONTROL)
        for end in target.spans[unwritten, 1].tolist():
            flags.append(
                Flag("character", target=(max(end - 1, 0), min(end + 1, len(sentence.text))))
            )
        if sentence.target.ids[-1] not in self.model.ends:
            flags.append(Flag("unfinished", target=(0, len(sentence.text))))
        return replace(sentence, flags=tuple(flags))

    def _put_back(
        self, lost: StandIn, text: str, target: Tokens, alignment: Alignment
    ) -> tuple[str, Tokens]:
        """Insert what the model dropped, after the translation of the nearest word before it."""
        linked = alignment.strength.max(0, initial=0) >= LINKED
        earlier = np.flatnonzero(linked & (alignment.source[:, 1] <= lost.span[0]))
        at = (
            int(alignment.target[alignment.strength[:, earlier[-1]].argmax(), 1])
            if len(earlier)
            else 0
        )
        if not any(character.isalnum() for character in self.prepared.source[lost.span[1] :]):
            at = len(text.rstrip(".!?。！？"))
        for other in self.prepared.stand_ins:  # never into the middle of another
            start = text.find(other.text, max(at - len(other.text) + 1, 0))
            at = start + len(other.text) if 0 <= start < at else at
        space = " " * self.pair.target.spaced
        inserted = (
            space * bool(at)
            + lost.text
            + space * (text[at : at + 1].isalnum() or at == 0 < len(text))
        )
        rewrite = Rewrite(text, [(at, at, inserted)])
        return rewrite.text, target.at(rewrite.forward(target.spans))

    def _attention(self, search: Search, predictions: list[Prediction]) -> dict[str, np.ndarray]:
        maps = {}
        if search.encoder_attention is not None:
            maps["encoder"] = search.encoder_attention
        if rows := [row for p in predictions if (row := p.decoder) is not None]:
            maps["decoder"] = np.zeros((len(rows[0]), len(rows), rows[-1].shape[1]), np.float32)
            for t, row in enumerate(rows):
                maps["decoder"][:, t, : row.shape[1]] = row
        if rows := [p.cross for p in predictions if p.cross is not None]:
            maps["cross"] = np.stack(rows, 1)
        heads = self.model.architecture.heads
        return {kind: flat.reshape(*heads[kind], *flat.shape[1:]) for kind, flat in maps.items()}


def _choices(chain: list[Step], predictions: list[Prediction]) -> Choices:
    choices = Choices(
        np.array([step.logprob for step in chain], np.float32),
        np.array([p.ids[:CANDIDATES] for p in predictions], np.int32),
        np.array([p.logprobs[:CANDIDATES] for p in predictions], np.float32),
        tuple(step.input for step in chain),
        np.array([p.cache_bytes for p in predictions]),
    )
    alone = [
        (p.unbridged[0], p.unbridged[1][p.ids.index(step.tokens[-1])])
        for step, p in zip(chain, predictions, strict=True)
        if p.unbridged
    ]
    if not alone:
        return choices
    ids, logprobs = zip(*alone, strict=True)
    return choices._replace(unbridged_ids=np.array(ids), unbridged_logprobs=np.array(logprobs))
