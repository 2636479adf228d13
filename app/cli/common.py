"""What the commands share: input, progress, and fetching the models that a job lacks."""

import os
import sys
import time
from argparse import Namespace
from dataclasses import fields

from crossglass.inference import Decoding, Library, Pair, Translator
from crossglass.inference.checkpoints.library import Progress
from crossglass.inference.checkpoints.routes import route
from crossglass.inference.errors import InputError, ModelError, RefusedError
from crossglass.inference.languages import Language, language
from crossglass.inference.text.encoding import decode

MOST_BYTES = 30 << 20


def say(message: str) -> None:
    print("\r\033[K" * sys.stderr.isatty() + message, file=sys.stderr, flush=True)


class Meter:
    """Progress: one line rewritten on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._shown, self._stage = time.monotonic(), ("", "")

    def show(self, message: str, *, now: bool = False) -> None:
        live = sys.stderr.isatty()
        if now or time.monotonic() - self._shown > (0.2 if live else 10):
            self._shown = time.monotonic()
            print(
                f"\r\033[K{message}" if live else message,
                end="" if live else "\n",
                file=sys.stderr,
                flush=True,
            )

    def clear(self) -> None:
        print("\r\033[K" * sys.stderr.isatty(), end="", file=sys.stderr, flush=True)

    def __call__(self, progress: Progress) -> None:
        doing = {
            "wait": "waiting for another install",
            "download": f"downloading, {progress.done // 10**6} of {progress.total // 10**6} MB",
            "compile": "compiling",
            "check": "trying it out",
        }
        self.show(f"{progress.model}: {doing[progress.stage]}", now=progress[:2] != self._stage)
        self._stage = progress[:2]


def known_language(args: Namespace) -> list[Language]:
    return [] if args.source == "auto" else [language(args.source)]


def read_text(args: Namespace) -> str:
    if getattr(args, "text", None) not in (None, "-"):
        return args.text
    if sys.stdin.isatty():
        say(f"Type the text, then {'Ctrl+Z and Enter' if os.name == 'nt' else 'Ctrl+D'}.")
    data = sys.stdin.buffer.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise InputError(
            "{name} is over the limit of {most} MB.", name="The input", most=MOST_BYTES >> 20
        )
    return decode(data, "The input", getattr(args, "encoding", None), *known_language(args))[0]


def pair_for(args: Namespace, text: str) -> Pair:
    if args.source != "auto":
        return Pair.of(args.source, args.target)
    from crossglass.inference.text.detect import detect

    if (found := detect(text)) is None:
        raise InputError("The source language is not clear. Name it with --from.")
    say(f"Detected {found.name}.")
    return Pair.of(found.code, args.target)


def decoding_for(args: Namespace) -> Decoding:
    given = {
        field.name: getattr(args, field.name) for field in fields(Decoding) if field.name in args
    }
    if given.get("prompt"):
        given["prompt"] = given["prompt"].replace(r"\n", "\n")
    return Decoding(**given, muted=frozenset(getattr(args, "mute", ())))


def fetch(library: Library, id_: str, args: Namespace) -> None:
    """Install a model if it is lacking, and say so first."""
    entry = library.entry(id_)
    if entry not in library.installed():
        if args.offline and library.megabytes_needed([entry]):
            raise library.missing([entry])
        say(f"Fetching {entry.name} ({library.megabytes_needed([entry])} MB, {entry.licence}).")
        library.install(id_, meter := Meter())
        meter.clear()


def translator_for(args: Namespace, pair: Pair, wish: str | None, library: Library) -> Translator:
    """Where the hub refuses the recommended model, the next best is fetched."""
    refused: frozenset[str] = frozenset()
    legs = route(library, pair, wish)
    while lacking := [entry for entry, _ in legs if entry not in library.installed()]:
        try:
            fetch(library, lacking[0].id, args)
        except RefusedError as error:
            refused |= {lacking[0].id}
            try:
                legs = route(library, pair, wish, refused)
            except ModelError:
                raise error from None
            say(str(error))
    return Translator(
        wish, precision=args.precision, threads=args.threads, library=library, report=Meter()
    )
