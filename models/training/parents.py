"""The two frozen halves. Each reads the training text once, and its states are kept on disk."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from ...inference.graphs.compile import family_of
from ...inference.graphs.family import taps
from ...inference.graphs.hybrid import token_features
from ...inference.runtime.copying import copyable
from ...inference.runtime.model import Prompts, Source
from ...inference.runtime.vocabulary import Role, TokenizerFile
from .corpus import Pair

Example = dict[str, Tensor]
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
SHARD = 1024  # pairs; an interruption loses at most one shard


def by_length(sizes: Sequence[int], tokens: int) -> Iterator[list[int]]:
    """Batches of indices, of like size and about `tokens` in all."""
    batch: list[int] = []
    for index in np.argsort(sizes, kind="stable").tolist():
        if batch and (len(batch) + 1) * sizes[index] > tokens:
            yield batch
            batch = []
        batch.append(index)
    yield batch


class Parents:
    def __init__(self, encoder: Path, gpt: Path, prompts: Prompts, work: Path) -> None:
        assert prompts.encoder and prompts.decoder
        self._folders, self._work = (encoder, gpt), work
        self._prompts = prompts.encoder, prompts.decoder
        self._vocabularies = TokenizerFile(encoder), TokenizerFile(gpt)
        self._families = family_of(encoder), family_of(gpt)

    @cached_property
    def features(self) -> Tensor:
        return torch.from_numpy(token_features(*self._families)).to(DEVICE)

    @cached_property
    def output_table(self) -> Tensor:
        gpt = self._families[1]
        return torch.from_numpy(gpt.checkpoint[gpt.output()].astype(np.float32)).to(DEVICE)

    def examples(self, pairs: Sequence[Pair], *, with_gpt: bool) -> list[Example]:
        examples = self._cached(pairs, 0, self._encode)
        if with_gpt:
            for example, more in zip(examples, self._cached(pairs, 1, self._decode), strict=True):
                example |= more
        return examples

    def _cached(
        self, pairs: Sequence[Pair], half: int, run: Callable[[Sequence[Pair]], list[Example]]
    ) -> list[Example]:
        examples: list[Example] = []
        name = self._folders[half].name
        for start in tqdm(range(0, len(pairs), SHARD), name, leave=False):
            shard = pairs[start : start + SHARD]
            key = hashlib.sha256(repr((self._prompts[: half + 1], shard)).encode()).hexdigest()
            path = self._work / f"{name}-{key[:16]}.pt"
            if not path.exists():
                with torch.no_grad():
                    made = run(shard)
                joined = {
                    k: (torch.cat([e[k] for e in made]), [len(e[k]) for e in made]) for k in made[0]
                }
                torch.save(joined, path.with_suffix(".part"))
                path.with_suffix(".part").replace(path)
            columns = {k: data.split(n) for k, (data, n) in torch.load(path, mmap=True).items()}
            rows = zip(*columns.values(), strict=True)
            examples += [dict(zip(columns, row, strict=True)) for row in rows]
        return examples

    def _source(self, text: str) -> Source:
        encoder, gpt = (
            v.prompt(p, text) for v, p in zip(self._vocabularies, self._prompts, strict=True)
        )
        return Source(encoder, gpt)

    def _target(self, text: str) -> list[int]:
        return self._vocabularies[1].split(f" {text}\n", framed=False)[0]

    @cached_property
    def _encoder(self) -> Any:
        model = transformers.AutoModel.from_pretrained(self._folders[0], dtype=torch.bfloat16)
        return (model.encoder if model.config.is_encoder_decoder else model).to(DEVICE).eval()

    @cached_property
    def _gpt(self) -> Any:
        model = transformers.AutoModelForCausalLM.from_pretrained(
            self._folders[1], dtype=torch.bfloat16
        )
        return model.to(DEVICE).eval()

    def _encode(self, pairs: Sequence[Pair]) -> list[Example]:
        tokens = [self._vocabularies[0].prompt(self._prompts[0], source) for source, _ in pairs]
        examples: list[Example] = [{} for _ in pairs]
        for batch in by_length([len(each) for each in tokens], 768):
            ids = pad_sequence([torch.tensor(tokens[n].ids) for n in batch], True, -1).to(DEVICE)
            layers = self._encoder(
                ids.clamp(min=0), attention_mask=ids >= 0, output_hidden_states=True
            ).hidden_states
            read = taps(len(layers) - 1) if self._families[0].style == "encoder" else [-1]
            states = torch.cat([layers[n] for n in read], -1).cpu()
            for row, n in enumerate(batch):
                examples[n] = {
                    "states": states[row, : len(tokens[n])].clone(),
                    "is_text": torch.from_numpy(tokens[n].roles == Role.SOURCE),
                    "target": torch.tensor(self._target(pairs[n][1])),
                }
        return examples

    def _decode(self, pairs: Sequence[Pair]) -> list[Example]:
        sources = [self._source(source) for source, _ in pairs]
        lines = [
            [*source.prompt.ids.tolist(), *self._target(target)[:-1]]
            for source, (_, target) in zip(sources, pairs, strict=True)
        ]
        shared = len(self._vocabularies[1].prompt(self._prompts[1].split(" {text}")[0], "")) - 1
        prefix = self._gpt.model(torch.tensor([lines[0][:shared]], device=DEVICE)).past_key_values
        examples: list[Example] = [{} for _ in pairs]
        for batch in by_length([len(line) - shared for line in lines], 768):
            ids = pad_sequence([torch.tensor(lines[n][shared:]) for n in batch], True).to(DEVICE)
            cache = copy.deepcopy(prefix)
            cache.batch_repeat_interleave(len(batch))
            states = self._gpt.model(
                ids, past_key_values=cache, output_hidden_states=True
            ).hidden_states
            tapped = torch.stack([states[n] for n in taps(len(states) - 1)], 2)
            spans = [
                slice(len(sources[n].prompt) - 1 - shared, len(lines[n]) - shared) for n in batch
            ]
            kept = [tapped[row, span] for row, span in enumerate(spans)]
            rivals = self._gpt.lm_head(torch.cat(kept)[:, -1]).topk(8).indices
            for n, own, rival in zip(
                batch, kept, rivals.split([len(k) for k in kept]), strict=True
            ):
                examples[n] = {
                    "taps": own.flatten(1).cpu().clone(),
                    "rivals": rival.cpu(),
                    "inputs": torch.tensor(lines[n][len(sources[n].prompt) - 1 :]),
                    "copyable": torch.from_numpy(copyable(sources[n])),
                }
        return examples
