"""From a checkpoint to a folder that the runtime can load."""

import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ..checkpoints.weights import Checkpoint
from ..errors import ModelError
from ..runtime.derived import write_rows
from ..runtime.model import Architecture, graph_file, lacks_rows
from ..runtime.session import PROBE
from ..runtime.stored import Stored
from ..runtime.vocabulary import load_vocabulary
from .bert import BERT
from .builder import OUTPUT, Graph
from .bulk import BulkGraph
from .family import Family
from .gpt import GPT
from .marian import Marian
from .rows import RowGraph
from .storage import WeightFile, moments
from .t5 import T5

FAMILIES: dict[str, type[Family]] = {
    "t5": T5,
    "mt5": T5,
    "marian": Marian,
    "llama": GPT,
    "qwen2": GPT,
    "qwen3": GPT,
    "hunyuan_v1_dense": GPT,
    "bert": BERT,
    "xlm-roberta": BERT,
}
VOCABULARY_FILES = "tokenizer.json", "source.spm", "target.spm", "vocab.json", "target_vocab.json"


def family_of(folder: Path) -> Family:
    checkpoint = Checkpoint(folder)
    kind = checkpoint.config.get("model_type")
    if kind not in FAMILIES:
        raise ModelError(
            "The architecture {name} is not supported. These are: {known}.",
            name=kind,
            known=", ".join(FAMILIES),
        )
    needed = ("source.spm", "target.spm", "vocab.json") if kind == "marian" else ("tokenizer.json",)
    for name in needed:
        if not (folder / name).exists():
            raise ModelError("{folder} lacks the file {name}.", folder=folder, name=name)
    try:
        return FAMILIES[kind](checkpoint)
    except KeyError as error:
        raise ModelError("{folder}'s config.json lacks {key}.", folder=folder, key=error) from error


def compile_model(
    family: Family, out: Path, precision: str, tick: Callable[[], None] = lambda: None
) -> None:
    """`tick` is called for each tensor, and may raise to cancel."""
    out.mkdir(parents=True, exist_ok=True)
    file = WeightFile(out, tick)
    heads: dict[str, tuple[int, int]] = {}
    parameters: Counter[str] = Counter()
    for name in family.graphs:
        for variant, graph in _variants(file, precision, bulk="decoder" in family.graphs):
            graph.tame = family.tame
            getattr(family, name)(graph)
            graph.save(out / graph_file(name, *variant))
        heads |= {kind: (len(counts), counts[0]) for kind, counts in graph.heads.items()}
        parameters += graph.parameters
    folders = {
        n: "vocabulary" if family.part(n) is family else f"{n}-vocabulary" for n in family.graphs
    }
    embeddings, tied = {}, {}
    for name in family.graphs:
        part = family.part(name)
        embeddings[name] = f"{folders[name]}/{part.embedding(name)}.npy"
        if precision != "float32" and (output := _tied_output(part, name, file)):
            tied[name] = output
        if not (path := out / embeddings[name]).exists():
            _copy_vocabulary(part, path.parent)
            # Embeddings are looked up outside the graph, so that a step can take a mix of them.
            table = part.checkpoint[part.embedding(name)]
            kind = np.float32 if precision == "float32" else np.float16
            np.save(path, moments(table) if name in tied else table.astype(kind))
            parameters["embedding"] += table.size
    if precision == "int8":
        _save_probe(Graph(file, precision), out / PROBE)
    writer = family.part(family.graphs[-1])
    if writer.output() == writer.embedding(family.graphs[-1]):
        del parameters["output"]  # it is the embedding table again
    ends = _ends(writer, out / folders[family.graphs[-1]])
    architecture = Architecture(
        style=family.style,
        norm={name: family.part(name).norm for name in family.graphs},
        widths={name: family.part(name).width for name in family.graphs},
        heads=heads,
        parameters=dict(parameters),
        precision=precision,
        weight_bytes=sum(p.stat().st_size for p in [out / "weights.bin", *out.glob("*/*.npy")]),
        positions=min(family.part(name).positions for name in family.graphs),
        start=writer.start,
        end=ends[0] if ends else 0,
        ends=sorted(set(ends)),
        folders=folders,
        embeddings=embeddings,
        tokens=writer.config["vocab_size"],
        tied=tied,
    )
    (out / "architecture.json").write_text(json.dumps(asdict(architecture)))
    if lacks_rows(out):
        write_rows(out, tick)


def _variants(
    file: WeightFile, precision: str, *, bulk: bool
) -> Iterator[tuple[tuple[str, bool], Graph]]:
    """Empty graphs, each with its variant and whether it is for processors without VNNI."""
    if precision == "int8":
        yield ("", True), RowGraph(file)
        yield ("lesions", True), RowGraph(file, lesions=True)
        for vnni in (False, True) * bulk:
            yield ("bulk", not vnni), BulkGraph(file, vnni=vnni)
    yield ("lesions", False), Graph(file, precision, lesions=True)
    yield ("", False), Graph(file, precision)


def _save_probe(g: Graph, path: Path) -> None:
    x, full = g.input("x", [None, 64], np.uint8), np.full((64, 64), 127, np.int8)
    g.output("total", g.op("MatMulIntegerToFloat", x, full, 1.0, 1.0))
    g.save(path)


def _tied_output(family: Family, graph: str, file: WeightFile) -> Stored | None:
    """Where the output table is, if it is that graph's embeddings too."""
    name = f"{family.checkpoint.folder.name}/{OUTPUT}"
    tied = name in file.tensors and family.output() == family.embedding(graph)
    return file.locate(name) if tied else None


def _ends(writer: Family, folder: Path) -> list[int]:
    ends = writer.ends()
    if writer.style == "gpt":  # a sentence holds no line break, so one ends its translation
        vocabulary = load_vocabulary(folder, "target")
        last = writer.checkpoint.settings("tokenizer_config.json").get("eos_token")
        last = last.get("content") if isinstance(last, dict) else last
        ends += vocabulary.split(last, framed=False)[0] if last else []
        spellings = map(vocabulary.bytes, range(writer.config["vocab_size"]))
        ends += [
            n for n, spelling in enumerate(spellings) if b"\n" in spelling or b"\r" in spelling
        ]
    return ends


def _copy_vocabulary(family: Family, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name in VOCABULARY_FILES:
        if (family.checkpoint.folder / name).exists():
            shutil.copyfile(family.checkpoint.folder / name, folder / name)
