"""`crossglass translate`."""

import gc
import json
import sys
import time
from argparse import Namespace
from bisect import bisect
from itertools import accumulate
from pathlib import Path

from crossglass.inference import Glossary, Job, Library, Translation, Translator
from crossglass.inference.documents import open_document
from crossglass.inference.documents.document import Document
from crossglass.inference.errors import InputError
from crossglass.inference.exports import FIGURES, to_json, to_npz
from crossglass.inference.store.files import write_atomically

from .common import (
    Meter,
    decoding_for,
    fetch,
    known_language,
    pair_for,
    read_text,
    say,
    translator_for,
)


def run(args: Namespace) -> None:
    gc.set_threshold(50_000)  # decoding makes many small objects, and no cycles
    decoding, library = decoding_for(args), Library()
    document = _document(args)
    pair = pair_for(args, document.text)
    job = Job(document.text, pair, lines=args.lines or document.lines, in_order=False)
    glossary = Glossary()
    if args.glossary:
        from crossglass.inference.store.tables import read_glossary

        glossary = read_glossary(args.glossary, pair)
    translator = translator_for(args, pair, args.model, library)
    # One sentence keeps the attention of its own run; many are batched, and it is recomputed.
    watched = job.total == 1 and bool(args.attention or args.figure or args.json)
    translator.start(job, decoding, glossary, attention=watched, repair=args.repair)
    meter, began = Meter(), time.monotonic()
    for _ in job:
        if done := job.done:
            left = (time.monotonic() - began) / done * (job.total - done)
            meter.show(f"{done} of {job.total} sentences, about {left:.0f} s left")
    meter.clear()
    translation = job.translation()

    _report_flags(translation)
    meanings = _meanings(args, library, translation) if args.meaning else []
    if args.json:
        described = to_json(translation)
        for segment, meaning in zip(described["segments"], meanings, strict=False):
            segment["meaning"] = meaning
        result = json.dumps(described, ensure_ascii=False).encode() + b"\n"
    else:
        result = document.render(translation)
    if args.output:
        write_atomically(args.output, result)
    else:
        sys.stdout.buffer.write(result + b"\n" * (result[-1:] not in b"\r\n"))
    _show_work(args, translator, translation)


def _document(args: Namespace) -> Document:
    if args.input and args.text is not None:
        raise InputError("Give either a text or -i FILE, not both.")
    if args.input:
        document = open_document(args.input, args.encoding, *known_language(args))
        if document.encoding not in (None, "utf-8", "utf-8-sig"):
            say(f"Read {args.input.name} as {document.encoding}; --encoding overrules that.")
        if args.input.suffix.lower() == ".docx" and not (args.output or args.json):
            raise InputError("A Word document needs -o FILE.docx.")
    else:
        document = Document(read_text(args), Path("text"))
    for path in filter(None, [args.output, args.attention, args.figure]):
        document.check_destination(path, same_format=path is args.output and not args.json)
    if args.figure and args.figure.suffix.lower() not in FIGURES:
        raise InputError("A figure can be: {formats}.", formats=" ".join(FIGURES))
    return document


def _report_flags(translation: Translation) -> None:
    flags = translation.flags
    texts = translation.source, translation.text
    ends = [list(accumulate(map(len, text.splitlines(True)))) for text in texts] if flags else []
    for flag in flags:
        side = int(flag.source is None)
        start, end = flag.source or flag.target or (0, 0)
        place = f"{('source', 'translation')[side]} line {bisect(ends[side], start) + 1}"
        say(f"warning: {place}, {texts[side][start:end][:80]!r}: {flag.reason}")


def _meanings(args: Namespace, library: Library, translation: Translation) -> list[float]:
    from crossglass.inference.meaning import MODEL, similarity

    fetch(library, MODEL, args)
    model, scores = library.load(MODEL), []
    for number, (source, target, _) in enumerate(translation.segments):
        score = similarity(
            model, translation.source[slice(*source)], translation.text[slice(*target)]
        )
        scores.append(round(score, 3))
        say(f"segment {number}: meaning {score:.2f}")
    return scores


def _show_work(args: Namespace, translator: Translator, translation: Translation) -> None:
    sentences = [segment.sentence for segment in translation.segments]
    for sentence in filter(None, sentences) if args.show_prompt else ():
        for name, tokens in zip(("encoder", "decoder"), sentence.given, strict=True):
            if tokens:
                say(f"{name}: {''.join(text for _, text in tokens.groups())}")
    if args.attention:
        write_atomically(args.attention, to_npz(s and translator.inspect(s) for s in sentences))
    if args.figure:
        from ..panels.figures import save_figure
        from ..panels.heat import heat
        from ..state.inspection import View

        if not (0 <= args.segment < len(sentences) and (chosen := sentences[args.segment])):
            raise InputError(
                "No model ran on segment {number}, so there is nothing to draw.",
                number=args.segment,
            )
        kind = "alignment" if args.view == "ribbons" else args.view
        view = View(kind, args.layer, args.head, words=not args.tokens, raw=args.raw)
        save_figure(
            heat(translator.inspect(chosen), view), args.figure, ribbons=args.view == "ribbons"
        )
