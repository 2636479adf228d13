"""`crossglass align`."""

import re
from argparse import Namespace

import numpy as np

from crossglass.inference import Library, Pair, Translator
from crossglass.inference.documents import open_document
from crossglass.inference.errors import InputError

from .common import read_text, translator_for


def run(args: Namespace) -> None:
    pair = Pair.of(args.source, args.target)
    text = open_document(args.input, None, *pair).text if args.input else read_text(args)
    lines = re.split(r"\r\n?|\n", text.removesuffix("\n").removesuffix("\r")) if text else []
    for number, line in enumerate(lines, 1):
        if line.strip() and line.count("|||") != 1:
            raise InputError('Line {line} is not of the form "source ||| target".', line=number)
    translator = translator_for(args, pair, args.model, Library())
    for line in lines:
        source, _, target = line.partition("|||")
        print(" ".join(f"{i}-{j}" for i, j in word_links(translator, source, target, pair)))


def word_links(
    translator: Translator, source: str, target: str, pair: Pair
) -> list[tuple[int, int]]:
    """Links between space-separated words, which may be a tokeniser's and not a writer's."""
    if not source.strip() or not target.strip():
        return []
    (source, given), (target, made) = (
        _as_written(source, pair.source.spaced),
        _as_written(target, pair.target.spaced),
    )
    sentence = translator.explain(
        source, target, source=pair.source.code, target=pair.target.code, attention=False
    )
    return sentence.alignment.regrouped(given, made).links()


def _as_written(tokenised: str, spaced: bool) -> tuple[str, np.ndarray]:
    """The text as a model expects it, with no space before a comma; and where each word went."""
    text, spans = "", []
    for word in tokenised.split():
        joins = re.fullmatch(r"[,.;:!?)%]+|'[a-z]{1,2}|n't", word) or re.search(
            r"(\(|\b\w{1,2}')$", text[-4:]
        )
        latin = word[0].isascii() and text[-1:].isascii()
        text += " " if text and not joins and (spaced or latin) else ""
        spans.append((len(text), len(text) + len(word)))
        text += word
    return text, np.array(spans)
