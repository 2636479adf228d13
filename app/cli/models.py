"""`crossglass models`."""

from argparse import Namespace

from crossglass.inference import Library
from crossglass.inference.languages import language

from .common import Meter, say


def run(args: Namespace) -> None:
    library = Library()
    if args.action == "list":
        _list(library, args)
    elif args.action == "install":
        for entry in [library.entry(id_) for id_ in args.ids]:
            library.install(entry.id, Meter(), precision=args.precision, check=args.check)
            say(f"{entry.id} is installed.")
    elif args.action == "remove":
        for id_ in args.ids:
            library.remove(id_)
            say(f"{id_} is removed.")
    else:
        from crossglass.inference.checkpoints.transfer import export_model, import_model

        if args.action == "export":
            export_model(library, args.id, args.path)
            say(f"Wrote {args.path}.")
            return
        entry = import_model(
            library,
            args.path,
            Meter(),
            id_=args.id,
            pairs=args.pair,
            prompt=args.prompt and args.prompt.replace(r"\n", "\n"),
            precision=args.precision or "int8",
            check=args.check,
        )
        say(f"{entry.id} is installed.")


def _list(library: Library, args: Namespace) -> None:
    installed = library.installed()
    code = args.language and language(args.language).code
    rows = [
        [
            "ID",
            "STYLE",
            "DOWNLOAD",
            "LICENCE",
            "STATE",
            "PAIRS (chrF; ? = never run with real weights)",
        ]
    ]
    for entry in library.entries():
        pairs = [pair for pair in entry.pairs if not code or code in pair.split("-")]
        if (code and not pairs) or args.style not in (None, entry.style):
            continue
        if entry in installed or not args.installed:
            tried = entry.run if entry.repository or entry.parents else entry.pairs
            notes = [
                f"{p} ({entry.chrf[p]})" if p in entry.chrf else p + "?" * (p not in tried)
                for p in pairs
            ]
            shown = " ".join(notes[:4]) + f" and {len(notes) - 4} more" * (len(notes) > 4)
            size = f"{sum(part.megabytes for part in entry.checkpoints)} MB"
            rows.append(
                [
                    entry.id,
                    entry.style,
                    size,
                    entry.licence,
                    "installed" * (entry in installed),
                    shown,
                ]
            )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
