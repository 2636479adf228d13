"""`crossglass compare`."""

import json
import shutil
import textwrap
from argparse import Namespace
from itertools import zip_longest
from typing import Any

from crossglass.inference import Library
from crossglass.inference.checkpoints.catalog import packs
from crossglass.inference.compare import Column, contenders, differences, run_column
from crossglass.inference.errors import ModelError, RefusedError
from crossglass.inference.exports import to_json
from crossglass.inference.meaning import MODEL
from crossglass.inference.text.chrf import chrf
from crossglass.inference.text.rewrite import Rewrite

from .common import decoding_for, fetch, pair_for, read_text, say, translator_for

STYLE_NAMES = {"gpt": "GPT-style", "t5": "T5-style", "hybrid": "Hybrid"}
CAUTION = (
    "[Brackets] mark words that no other column has. These models differ in training as well as"
    " in architecture; the hybrid against its own GPT is the cleanest comparison."
)


def run(args: Namespace) -> None:
    text, library, decoding = read_text(args).strip(), Library(), decoding_for(args)
    pair, columns = pair_for(args, text), []
    best = {} if args.models else contenders(library, pair)
    for style in (style for style, entry in best.items() if entry is None):
        say(
            f"No {STYLE_NAMES[style]} model translates {pair}. All three styles do {packs()[0].pair}."
        )
    for id_ in args.models or [entry.id for entry in best.values() if entry]:
        try:
            translator = translator_for(args, pair, id_, library)
        except RefusedError as error:
            if args.models:
                raise
            say(str(error))
            continue
        *_, column = run_column(translator, text, pair, decoding)
        columns += [column] if column else []
    if not columns:
        raise ModelError(
            "No model translates {source} to {target}.",
            source=pair.source.name,
            target=pair.target.name,
        )
    if args.meaning:
        fetch(library, MODEL, args)
    encoder = library.load(MODEL) if args.meaning else None
    facts = [_facts(column) for column in columns]
    for column, own in zip(columns, facts, strict=True):
        if args.reference:
            own["chrf"] = round(chrf([column.translation.text], [args.reference]), 1)
        if (meaning := column.meaning(encoder)) is not None:
            own["meaning"] = round(meaning, 2)
    if args.json:
        described = [own | to_json(c.translation) for c, own in zip(columns, facts, strict=True)]
        print(json.dumps({"source": text, "columns": described}, ensure_ascii=False))
    else:
        _print_table(columns, facts)


def _facts(column: Column) -> dict[str, Any]:
    return {
        "style": STYLE_NAMES[column.entry.style],
        "model": column.entry.id,
        "trained_for": column.entry.trained_for,
        "first_token_ms": round(column.first_token * 1000),
        "tokens_per_second": round(column.tokens_per_second),
        "million_parameters": round(column.parameters / 1e6),
        "weights_mb": round(column.weight_bytes / 1e6),
        "kv_cache_mb": round(column.cache_bytes / 1e6, 1),
    }


def _print_table(columns: list[Column], facts: list[dict[str, Any]]) -> None:
    texts = [column.translation.text for column in columns]
    marked = []
    for n, text in enumerate(texts):
        own = differences(text, texts[:n] + texts[n + 1 :])
        marked.append(
            Rewrite(text, [(a, b, f"[{text[a:b]}]") for a, b in own]).text.replace("] [", " ")
        )
    rows = [
        (name.replace("_", " "), [str(own.get(name, "")) for own in facts]) for name in facts[0]
    ]
    rows.insert(2, ("translation", marked))
    rows.append(
        ("flags", [", ".join(f.kind for f in c.translation.flags) or "none" for c in columns])
    )
    full = shutil.get_terminal_size((120, 24)).columns
    width = max((full - 20) // len(columns) - 2, 16)
    for name, cells in rows:
        for label, *lines in zip_longest(
            [name], *(textwrap.wrap(cell, width) for cell in cells), fillvalue=""
        ):
            print(f"{label:20}{'  '.join(line.ljust(width) for line in lines)}".rstrip())
    print(f"\n{textwrap.fill(CAUTION, full)}")
