"""The command line's grammar. It imports nothing heavy, so `--help` is instant."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

PRECISIONS = ["float32", "int8", "int4"]
VIEWS = ["alignment", "ribbons", "encoder", "decoder", "cross"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("crossglass", version("crossglass"))
        parser.exit()


def head(text: str) -> tuple[str, int, int]:
    kind, layer, number = text.split(":")
    return kind, int(layer), int(number)


def positive(text: str) -> int:
    if not 0 < int(text) <= 256:
        raise ValueError(text)
    return int(text)


def parser() -> argparse.ArgumentParser:
    root = _Parser(
        prog="crossglass",
        description="An offline translator that shows its work. With no command, opens the window.",
    )
    root.add_argument("--version", action=_Version, nargs=0, help="show the version")
    commands = root.add_subparsers(dest="command", metavar="COMMAND")
    _translate(commands.add_parser("translate", help="translate text or a document"))

    compare = commands.add_parser("compare", help="one text through all three styles")
    _text_and_pair(compare)
    compare.add_argument(
        "--models", nargs="+", metavar="ID", help="default: the best of each style"
    )
    compare.add_argument(
        "--reference", metavar="TEXT", help="a good translation, to score chrF against"
    )
    compare.add_argument(
        "--meaning", action="store_true", help="score meaning with the encoder-only model"
    )
    compare.add_argument("--json", action="store_true", help="everything, as one JSON object")
    _running(compare)
    _decoding(compare)

    align = commands.add_parser(
        "align",
        help="word links for given translations",
        description='Reads "source ||| target" lines. Prints 0-based i-j links between their space-separated words.',
    )
    align.add_argument("-i", "--input", type=Path, metavar="FILE", help="default: standard input")
    align.add_argument("--from", dest="source", required=True, metavar="LANG")
    align.add_argument("--to", dest="target", required=True, metavar="LANG")
    _model(align)

    _models(commands.add_parser("models", help="list, install, remove, import and export models"))
    selftest = commands.add_parser("selftest", help="open the window, translate, and exit")
    selftest.add_argument("--screenshot", type=Path, metavar="FILE.png")
    return root


def _text_and_pair(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "text", nargs="?", metavar="TEXT", help="- or nothing reads standard input"
    )
    command.add_argument(
        "--from",
        dest="source",
        default="auto",
        metavar="LANG",
        help="such as en; default: detect it",
    )
    command.add_argument("--to", dest="target", required=True, metavar="LANG", help="such as de")
    command.add_argument("--encoding", help="of the input; default: detect it")


def _model(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--model", metavar="ID", help="an id, or gpt, t5 or hybrid; default: the best installed"
    )
    _running(command)


def _running(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--precision", choices=PRECISIONS, help="default: as installed, usually int8"
    )
    command.add_argument("--threads", type=positive, metavar="N")
    command.add_argument("--offline", action="store_true", help="fail rather than download a model")


def _decoding(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("decoding").add_argument
    add("--beam", type=int, metavar="N", help="default: 4; 1 is greedy")
    add("--strategy", choices=["beam", "sample", "paths", "virtual"], default="beam")
    add("--top-n", type=int, metavar="N", help="candidates for sample, paths and virtual")
    add("--temperature", type=float, default=1.0, metavar="T")
    add("--seed", type=int, metavar="S")
    add(
        "--no-cache",
        dest="cache",
        action="store_false",
        help="recompute every earlier token at each step",
    )


def _translate(command: argparse.ArgumentParser) -> None:
    _text_and_pair(command)
    add = command.add_argument
    add("-i", "--input", type=Path, metavar="FILE", help="text, Markdown, HTML, SRT, VTT or DOCX")
    add("-o", "--output", type=Path, metavar="FILE")
    _model(command)
    add("--lines", action="store_true", help="exactly one line out for each line in")
    add(
        "--glossary",
        type=Path,
        metavar="FILE",
        help="CSV or TSV: a term, and its translation if it has one",
    )
    _decoding(command)
    add = command.add_argument_group("experiments").add_argument
    add(
        "--bridge",
        type=float,
        default=1.0,
        metavar="STRENGTH",
        help="a hybrid's, from 0 (its GPT alone) to 1",
    )
    add("--mean-source", action="store_true", help="cross-attention sees one mean source vector")
    add(
        "--mute",
        type=head,
        action="append",
        default=[],
        metavar="KIND:LAYER:HEAD",
        help="such as cross:1:6; repeatable",
    )
    add("--prompt", help=r"in place of the model's own; holds {text}; \n is a line break")
    add(
        "--no-repair",
        dest="repair",
        action="store_false",
        help="flag faults, but do not decode again",
    )
    add = command.add_argument_group("showing the work").add_argument
    add("--json", action="store_true", help="spans, tokens, alignment, flags and timings")
    add("--attention", type=Path, metavar="FILE.npz", help="every layer's and head's attention")
    add("--show-prompt", action="store_true", help="print what the model is really given")
    add("--meaning", action="store_true", help="score each sentence with the encoder-only model")
    add(
        "--figure",
        type=Path,
        metavar="FILE",
        help="one sentence's heatmap: .png, .svg, .pdf or .csv",
    )
    add("--view", choices=VIEWS, default="alignment", help="what --figure draws")
    add("--layer", type=int, metavar="N", help="from 0; default: the mean of all")
    add("--head", type=int, metavar="N", help="from 0; default: the mean of all")
    add("--segment", type=int, default=0, metavar="K", help="which sentence --figure draws, from 0")
    add("--tokens", action="store_true", help="draw tokens, not words")
    add(
        "--raw",
        action="store_true",
        help="draw prompt and control tokens too, with nothing rescaled",
    )


def _models(command: argparse.ArgumentParser) -> None:
    actions = command.add_subparsers(dest="action", metavar="ACTION", required=True)
    listing = actions.add_parser("list", help="the catalog, and what is installed")
    listing.add_argument("--language", metavar="LANG")
    listing.add_argument("--style", choices=["gpt", "t5", "hybrid", "encoder"])
    listing.add_argument("--installed", action="store_true")
    install = actions.add_parser("install", help="download and compile, or repair")
    install.add_argument("ids", nargs="+", metavar="ID")
    actions.add_parser("remove", help="delete from this machine").add_argument(
        "ids", nargs="+", metavar="ID"
    )
    importing = actions.add_parser("import", help="a checkpoint folder, or an exported model")
    importing.add_argument("path", type=Path, metavar="FOLDER")
    importing.add_argument("--id", help="default: the folder's name")
    importing.add_argument("--pair", action="append", metavar="zh-en", help="repeatable")
    importing.add_argument("--prompt", help=r"holds {text}; \n is a line break")
    for each in install, importing:
        each.add_argument("--precision", choices=PRECISIONS)
        each.add_argument(
            "--no-check", dest="check", action="store_false", help="skip the trial sentence"
        )
    export = actions.add_parser("export", help="one file, for a machine with no network")
    export.add_argument("id", metavar="ID")
    export.add_argument("path", type=Path, metavar="FILE")
