"""A translation's numbers, in forms that other programs read."""

import io
import zipfile
from collections.abc import Iterable
from typing import Any

import numpy as np

from .records import Segment, Sentence, Translation, placed_flags
from .runtime.vocabulary import Role, Tokens

FIGURES = ".png", ".svg", ".pdf", ".csv", ".npz"  # what a heatmap can be saved as


def to_json(translation: Translation) -> dict[str, Any]:
    """Spans count code points in the whole source and the whole `text`."""
    return {
        "text": translation.text,
        "segments": [_segment(translation, s) for s in translation.segments],
    }


def _segment(translation: Translation, segment: Segment) -> dict[str, Any]:
    source, target, sentence = segment
    flags = placed_flags(segment)
    described = {
        "source": translation.source[slice(*source)],
        "text": translation.text[slice(*target)],
        "source_span": source,
        "target_span": target,
        "flags": [
            {"kind": f.kind, "reason": f.reason, "source_span": f.source, "target_span": f.target}
            for f in flags
        ],
    }
    if sentence is None:
        empty: dict[str, Any] = {
            "source_tokens": [],
            "target_tokens": [],
            "alignment": [],
            "timings": None,
        }
        return described | {"model": None} | empty
    alignment, timings, first = sentence.end_to_end(), sentence.timings, sentence.via or sentence
    written = _tokens(sentence.target, target[0])
    for token, logprob in zip(written, sentence.choices.logprobs.tolist(), strict=True):
        token["probability"] = round(float(np.exp(logprob)), 5)
    return described | {
        "model": sentence.model,
        "via": sentence.via and {"model": first.model, "text": first.text},
        "repaired": sentence.repaired,
        "source_tokens": _tokens(first.given.read, source[0]),
        "target_tokens": written,
        "alignment": [
            {
                "source_span": (alignment.source[i] + source[0]).tolist(),
                "target_span": (alignment.target[j] + target[0]).tolist(),
                "strength": round(float(alignment.strength[j, i]), 3),
            }
            for i, j in alignment.links()
        ],
        "alternatives": [other.text for other in sentence.alternatives],
        "timings": {
            "tokenise_ms": round(timings.tokenise * 1000, 3),
            "encode_ms": round(timings.encode * 1000, 3),
            "first_token_ms": round(timings.first_token * 1000, 3),
            "token_ms": [round(seconds * 1000, 3) for seconds in timings.tokens.tolist()],
            "total_ms": round(timings.total * 1000, 3),
            "tokens_per_second": round(timings.tokens_per_second, 1),
            "batch": timings.batch,
        },
    }


def _tokens(tokens: Tokens, offset: int) -> list[dict[str, Any]]:
    rows = zip(
        tokens.ids.tolist(), tokens.roles.tolist(), (tokens.spans + offset).tolist(), strict=True
    )
    return [
        {
            "id": id_,
            "text": tokens.vocabulary.label(id_),
            "role": Role(role).name.lower(),
            "span": span if role in (Role.SOURCE, Role.TARGET) else None,
        }
        for id_, role, span in rows
    ]


def attention_arrays(sentence: Sentence) -> dict[str, np.ndarray]:
    arrays = {"source_ids": sentence.given.read.ids, "target_ids": sentence.target.ids}
    if sentence.architecture.style == "hybrid":
        arrays["prompt_ids"] = sentence.given.prompt.ids
    if sentence.architecture.style != "t5":
        arrays["roles"] = np.array(
            [Role(role).name.lower() for role in sentence.given.prompt.roles]
        )
    return arrays | sentence.attention


def to_npz(sentences: Iterable[Sentence | None]) -> bytes:
    """`k/name` for segment k, and `k/via/name` for a pivot's first leg. The sentences may be
    made one at a time, and only their compressed form is held."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for k, sentence in enumerate(sentences):
            for folder, leg in (f"{k}", sentence), (f"{k}/via", sentence and sentence.via):
                for name, array in attention_arrays(leg).items() if leg else ():
                    with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as member:
                        np.lib.format.write_array(member, array)
    return out.getvalue()
