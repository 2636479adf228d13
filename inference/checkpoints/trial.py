"""Compile a model, make it translate a known sentence, and find its aligning heads."""

from collections.abc import Callable
from importlib.resources import files
from pathlib import Path

from ..alignment.calibrate import calibrate
from ..decoding.driver import Task, decode, finish
from ..decoding.settings import Decoding
from ..errors import ModelError
from ..graphs.compile import compile_model, family_of
from ..graphs.gpt import GPT
from ..graphs.hybrid import Hybrid
from ..languages import LANGUAGES, Pair
from ..meaning import vectors
from ..runtime.model import Model
from ..text.chrf import chrf
from .catalog import Entry

PASS = 30  # chrF; unrelated text in the right language scores about 10


class FailedTrialError(ModelError):
    pass


def build(
    entry: Entry,
    checkpoints: list[Path],
    out: Path,
    precision: str,
    report: Callable[[str], None],
    check: bool,
) -> None:
    family, *others = (family_of(folder) for folder in checkpoints)
    if others and isinstance(others[0], GPT):
        family = Hybrid(family, others[0], Path(str(files("crossglass.models") / entry.bridge)))
    compile_model(family, out, precision, lambda: report("compile"))
    report("check")
    model = Model(out)
    if entry.style == "encoder":
        if check:
            _try_meaning(model, entry)
        return
    pairs = [Pair.parse(pair) for pair in entry.pairs]
    for pair in pairs:
        code = (entry.prompts(pair).encoder or "").partition(" ")[0]
        if code.startswith(">>") and len(model.source_vocabulary.split(code, framed=True)[0]) != 2:
            raise ModelError("{name} does not know the target {code}.", name=entry.id, code=code)
    if check:
        if model.has_bulk:  # in a model of its own, whose memory is free again for the rest
            _try_translation(Model(out), entry, pairs[0], bulk=True)
        _try_translation(model, entry, pairs[0], bulk=False)
    calibrate(model, {pair: entry.prompts(pair) for pair in pairs}).write(out)


def _try_translation(model: Model, entry: Entry, pair: Pair, *, bulk: bool) -> None:
    task = Task(model.source(entry.prompts(pair), pair.source.known))
    (search,) = finish(decode(model, [task], Decoding(), bulk=bulk))
    text = model.vocabulary.spell(search.best.tokens, model.ends)[0]
    if chrf([text], [pair.target.known]) < PASS:
        raise FailedTrialError(
            "{name} was not installed: it translated {source!r} as {text!r}.",
            name=entry.id,
            source=pair.source.known,
            text=text[:80],
        )


def _try_meaning(model: Model, entry: Entry) -> None:
    texts = [LANGUAGES["en"].known, LANGUAGES["de"].known, "Prices fell again on Monday."]
    english, german, other = vectors(model, texts)
    if not english @ german > english @ other:
        raise FailedTrialError(
            "{name} was not installed: it cannot tell a translation from another sentence.",
            name=entry.id,
        )
