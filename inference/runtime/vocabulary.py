"""Text to tokens and back, with every token's place in the text."""

import codecs
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, decoders

from ..text.rewrite import Span

# Byte-level vocabularies spell each byte as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_BYTE_OF = {chr(byte): byte for byte in _PRINTABLE} | {
    chr(256 + n): byte for n, byte in enumerate(sorted(set(range(256)) - set(_PRINTABLE)))
}


class Role(IntEnum):
    SOURCE = 0
    PROMPT = 1
    TARGET = 2
    CONTROL = 3


@dataclass(frozen=True, slots=True, eq=False)
class Tokens:
    """A run of tokens. Spans are in code points, and empty for prompt and control tokens."""

    ids: np.ndarray  # [n]
    roles: np.ndarray  # [n]
    spans: np.ndarray  # [n, 2]
    vocabulary: "Vocabulary"

    def __len__(self) -> int:
        return len(self.ids)

    def at(self, spans: np.ndarray) -> "Tokens":
        return replace(self, spans=spans)

    def groups(self) -> list[tuple[range, str]]:
        """The tokens as readable text: byte fragments join until they make whole characters."""
        decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        groups, start, text = [], 0, ""
        for index, token in enumerate(self.ids.tolist()):
            last = index == len(self) - 1
            text += decoder.decode(self.vocabulary.bytes(token), last)
            if not decoder.getstate()[0]:
                groups.append((range(start, index + 1), text))
                start, text = index + 1, ""
        return groups


class Vocabulary(ABC):
    controls: frozenset[int]  # ids that are not text: start, end, padding, unknown and the like
    unknown: int | None

    @abstractmethod
    def split(self, text: str, *, framed: bool) -> tuple[list[int], list[Span]]:
        """Ids and their spans. `framed` adds the control tokens that surround a model's input."""

    @abstractmethod
    def bytes(self, token: int) -> bytes:
        """What the token spells, in UTF-8. It may be part of a character."""

    def label(self, token: int) -> str:
        return self.bytes(token).decode("utf-8", "backslashreplace")

    def unreadable(self, text: str) -> list[Span]:
        """The parts of `text` that would reach the model as unknown or control tokens."""
        ids, spans = self.split(text, framed=False)
        return [span for token, span in zip(ids, spans, strict=True) if token in self.controls]

    def prompt(self, template: str, text: str) -> Tokens:
        """Tokenise `template` with `text` in place of its `{text}`. Spans are within `text`."""
        head, marker, tail = template.partition("{text}")
        text = text if marker else ""
        ids, offsets = self.split(head + text + tail, framed=True)
        spans = np.clip(np.array(offsets, np.int32).reshape(-1, 2) - len(head), 0, len(text))
        control = np.array([token in self.controls for token in ids], bool)
        roles = np.where(control, Role.CONTROL, Role.PROMPT).astype(np.uint8)
        roles[spans[:, 1] > spans[:, 0]] = Role.SOURCE
        return Tokens(np.array(ids, np.int32), roles, spans, self)

    def spell(
        self,
        ids: Sequence[int],
        ends: frozenset[int],
        guess: Callable[[str, str], str] | None = None,
    ) -> tuple[str, Tokens]:
        """The text that generated tokens spell, less any broken character, and where each lies.

        `guess` says what an unknown token stands for, given the text on either side.
        """
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        text, spans, roles = "", [], []
        for n, token in enumerate(ids, 1):
            start = len(text)
            silent = token in ends or token in self.controls
            if guess and token == self.unknown:
                following = b"".join(map(self.bytes, ids[n : n + 6])).decode("utf-8", "ignore")
                text += guess(text, following)
                silent = len(text) == start
            elif not silent:
                text += decoder.decode(self.bytes(token))
            begun = not silent and bool(decoder.getstate()[0])
            spans.append((start, len(text) + begun))
            roles.append(Role.CONTROL if silent else Role.TARGET)
        margin = len(text) - len(text.lstrip())
        text = text.strip()
        placed = np.clip(np.array(spans, np.int32).reshape(-1, 2) - margin, 0, len(text))
        return text, Tokens(np.array(ids, np.int32), np.array(roles, np.uint8), placed, self)


class TokenizerFile(Vocabulary):
    """A `tokenizer.json`, as T5, BERT and the GPTs have."""

    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._added = self._tokenizer.get_added_tokens_decoder()
        self._byte_level = isinstance(self._tokenizer.decoder, decoders.ByteLevel) or (
            self._tokenizer.token_to_id("Ġ") is not None
            and self._tokenizer.token_to_id("▁") is None
        )
        self.controls = frozenset(n for n, token in self._added.items() if token.special)
        self.unknown = self._tokenizer.token_to_id("<unk>")

    def split(self, text: str, *, framed: bool) -> tuple[list[int], list[Span]]:
        encoding = self._tokenizer.encode(text, add_special_tokens=framed)
        return encoding.ids, encoding.offsets

    def bytes(self, token: int) -> bytes:
        piece = self._tokenizer.id_to_token(token) or ""
        if token in self._added:
            return piece.encode()
        if self._byte_level:
            return bytes(_BYTE_OF[character] for character in piece)
        if len(piece) == 6 and piece.startswith("<0x"):
            return bytes.fromhex(piece[3:5])
        return piece.replace("▁", " ").encode()


class MarianFiles(Vocabulary):
    """Marian splits with SentencePiece, but numbers the pieces by its own `vocab.json`."""

    def __init__(self, folder: Path, side: str) -> None:
        from sentencepiece import SentencePieceProcessor

        own = folder / "target_vocab.json"
        table = own if side == "target" and own.exists() else folder / "vocab.json"
        self._ids: dict[str, int] = json.loads(table.read_bytes())
        self._pieces = {token: piece for piece, token in self._ids.items()}
        # From bytes, since SentencePiece cannot open a non-ASCII path on Windows.
        self._splitter = SentencePieceProcessor(model_proto=(folder / f"{side}.spm").read_bytes())
        self.unknown: int = self._ids["<unk>"]
        self.controls = frozenset(
            token
            for piece, token in self._ids.items()
            if piece in ("</s>", "<unk>", "<pad>") or (piece[:2], piece[-2:]) == (">>", "<<")
        )

    def split(self, text: str, *, framed: bool) -> tuple[list[int], list[Span]]:
        code = text[: text.find("<<") + 2] if framed and text.startswith(">>") else ""
        code = code if code in self._ids else ""  # such as >>cmn_Hans<<, the target's name
        pieces = self._splitter.encode(text[len(code) :], out_type="offset_mapping")
        ids = [self._ids.get(piece, self.unknown) for piece in pieces["pieces"]]
        spans = [(start + len(code), end + len(code)) for start, end in pieces["offsets"]]
        if code:
            ids, spans = [self._ids[code], *ids], [(0, 0), *spans]
        return ([*ids, self._ids["</s>"]], [*spans, (0, 0)]) if framed else (ids, spans)

    def bytes(self, token: int) -> bytes:
        return self._pieces.get(token, "").replace("▁", " ").encode()


def load_vocabulary(folder: Path, side: str) -> Vocabulary:
    """The vocabulary of a checkpoint's "source" or "target" side."""
    return MarianFiles(folder, side) if (folder / "source.spm").exists() else TokenizerFile(folder)
