"""The way in: text, a pair of languages, and a translation that shows its work."""

from collections.abc import Sequence
from dataclasses import replace

from .attempt import Attempt, prompts_for
from .checkpoints.library import Library, Loaded, Report, quietly
from .checkpoints.routes import route
from .decoding.driver import Search, decode, finish
from .decoding.settings import Decoding
from .errors import InputError
from .job import Job
from .languages import Pair
from .pipeline import Pipeline
from .records import Sentence, Translation
from .runtime.model import Input
from .text.glossary import Glossary
from .text.prepare import Prepared
from .text.rewrite import Edit, Rewrite

DEFAULT = Decoding()
NO_TERMS = Glossary()
BULK = 32  # sentences; from here on, loading the graphs for long texts pays


class Translator:
    """Translates with the installed model of that id or style, or else the best for each pair.

    It never downloads: a model that is lacking raises `NotInstalledError`.
    """

    def __init__(
        self,
        model: str | None = None,
        *,
        precision: str | None = None,
        threads: int | None = None,
        library: Library | None = None,
        report: Report = quietly,
        avoid: frozenset[str] = frozenset(),
    ) -> None:
        """`avoid` names models that are not worth asking for, as the hub has refused them."""
        self.model, self.library, self.avoid = model, library or Library(), avoid
        self._precision, self._threads, self._report = precision, threads, report
        self._held: dict[str, Loaded] = {}

    def load(self, id_: str) -> Loaded:
        if id_ not in self._held:
            self._held = dict(list(self._held.items())[-1:])  # two, for the legs of a pivot
            self._held[id_] = self.library.load(id_, self._precision, self._threads, self._report)
        return self._held[id_]

    def legs(self, pair: Pair) -> list[tuple[Loaded, Pair]]:
        """The model for a pair, loaded; or two, if it goes by way of English."""
        for id_, held in self._held.items():
            if id_ == self.model and str(pair) in held.entry.pairs:
                return [(held, pair)]
        legs, installed = (
            route(self.library, pair, self.model, self.avoid),
            self.library.installed(),
        )
        if lacking := [entry for entry in dict(legs) if entry not in installed]:
            raise self.library.missing(lacking)
        return [(self.load(entry.id), leg) for entry, leg in legs]

    def translate(
        self,
        text: str,
        *,
        source: str,
        target: str,
        decoding: Decoding = DEFAULT,
        glossary: Glossary = NO_TERMS,
        lines: bool = False,
        attention: bool = False,
        repair: bool = True,
    ) -> Translation:
        """`lines` keeps every line to itself. `attention` keeps every head's, for each sentence."""
        job = Job(text, Pair.of(source, target), lines=lines, in_order=False)
        return self.start(job, decoding, glossary, attention=attention, repair=repair).finish()

    def start(
        self,
        job: Job,
        decoding: Decoding = DEFAULT,
        glossary: Glossary = NO_TERMS,
        *,
        attention: bool = False,
        repair: bool = True,
        alone: bool = False,
    ) -> Job:
        """Give a job its models. Iterating over it then does the work, step by step.

        Sentences are batched, unless `attention` is kept or each is to be decoded `alone`.
        """
        terms, legs = glossary.for_pair(job.pair), []
        models, alone = self.legs(job.pair), alone or attention or not decoding.cache
        long = len(job.pending) >= BULK and not alone and not decoding.lesions
        bulk = long and all(model.has_bulk for model, _ in models)
        for model, pair in models:
            decoding.check(model.architecture)
            legs.append(Pipeline(model, pair, decoding, terms, attention, repair, alone, bulk))
            terms = terms.targets()
        job.legs = legs
        return job

    def inspect(self, sentence: Sentence) -> Sentence:
        """The same sentence with all its attention, recomputed by forcing its tokens."""
        if sentence.attention:
            return sentence
        again = self._force(sentence, sentence.choices.inputs, only_prefix=True)
        return replace(
            sentence, attention=again.attention, via=sentence.via and self.inspect(sentence.via)
        )

    def resume(self, sentence: Sentence, prefix: Sequence[Input]) -> Sentence:
        """The translation that follows if it begins with these tokens."""
        return replace(self._force(sentence, prefix, only_prefix=False), via=sentence.via)

    def _force(self, sentence: Sentence, prefix: Sequence[Input], *, only_prefix: bool) -> Sentence:
        model, decoding = self.load(sentence.model), sentence.decoding
        attempt = Attempt(
            model, sentence.pair, decoding, sentence.prepared, prefix, only_prefix=only_prefix
        )
        return attempt.sentence(_run(attempt, attention=True))

    def explain(
        self,
        text: str,
        translation: str,
        *,
        source: str,
        target: str,
        decoding: Decoding = DEFAULT,
        attention: bool = True,
    ) -> Sentence:
        """How the model would have seen one sentence, had it written the given translation."""
        pair = Pair.of(source, target)
        (model, _), *pivot = self.legs(pair)
        if pivot:
            raise InputError("A given translation can be inspected only with a direct model.")
        if not text.strip() or not translation.strip():
            raise InputError("Both the sentence and its translation are needed.")
        prepared = Pipeline(model, pair, decoding, NO_TERMS).prepare(text)
        rewrite = Rewrite(translation, _as_the_model_writes(translation, prepared))
        tokens = model.target(prompts_for(model, pair, decoding), rewrite.text)
        attempt = Attempt(model, pair, decoding, prepared, tokens.ids.tolist(), only_prefix=True)
        written = translation, tokens.at(rewrite.back(tokens.spans))
        return attempt.sentence(_run(attempt, attention=attention), written=written)


def _as_the_model_writes(translation: str, prepared: Prepared) -> list[Edit]:
    edits = [(n, n + 1, " ") for n, character in enumerate(translation) if character in "\r\n"]
    for stand_in in prepared.stand_ins:
        start = translation.find(stand_in.text)
        end = start + len(stand_in.text)
        if start >= 0 and not any(a < end and start < b for a, b, _ in edits):
            edits.append((start, end, stand_in.name))
    return edits


def _run(attempt: Attempt, *, attention: bool) -> Search:
    model = attempt.model
    steps = decode(
        model, [attempt.task], attempt.decoding, model.aligner.heads, attention=attention
    )
    return finish(steps)[0]
