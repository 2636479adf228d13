"""How long each feature takes in Python, on the command line and in the window. Needs a display.

Small is a sentence of middling length, and large the longest of 300. Models are loaded already,
except on the command line.
"""

import shutil
import tempfile
import time
from functools import partial
from pathlib import Path

import common
from window import Driver

from crossglass.inference import Decoding, Library, Pair, Translator
from crossglass.inference.compare import run_column
from crossglass.inference.exports import to_npz
from crossglass.inference.store.database import Past, Store

STYLES = "smollm2-360m", "flan-t5-base", "t5-gpt"
DE_EN = Pair.parse("de-en")


def milliseconds(work, *arguments):
    return round(common.timed(work, *arguments)[1] * 1000)


def command(*arguments):
    return round(common.process(*common.CROSSGLASS, *arguments).seconds * 1000)


def installs(library):
    """From checkpoints that are already here."""
    common.heading("Compile, try and calibrate", "Seconds", "Peak MB")
    for id_ in "t5-small", "t5-base", *STYLES, "bert-gpt":
        common.translator(id_)
        shutil.rmtree(library.folder / "compiled" / id_, ignore_errors=True)
        done = common.process(*common.CROSSGLASS, "models", "install", id_)
        common.row(id_, done.seconds, round(done.megabytes))


class Window(Driver):
    def time(self, act):
        """Until all is drawn, and the longest that the window did not answer."""
        began = time.perf_counter()
        act()
        first = time.perf_counter() - began
        self.settle()
        return f"{(time.perf_counter() - began) * 1000:.0f} ({max(first, *self.stalls) * 1000:.0f})"

    def fresh(self, text, **choice):
        self.workspace.choose(**choice)
        self.workspace.set_text("", pair=DE_EN)
        self.settle()
        return self.time(partial(self.workspace.set_text, text, pair=DE_EN))


def translating(window, texts, folder):
    from crossglass.app.panels.attention import AttentionPanel
    from crossglass.app.panels.figures import save_figure
    from crossglass.app.panels.heads import HeadsPanel

    def row(name, python, arguments, shown):
        cells = (
            " / ".join(str(way(text)) for text in texts) if way else ""
            for way in (python, arguments, shown)
        )
        common.row(name, *cells)

    def cli(id_, *more):
        return lambda text: command(
            "translate", text, "--from", "de", "--to", "en", "--model", id_, *more
        )

    def python(translator, decoding, text):
        return translator.translate(
            text, source="de", target="en", decoding=decoding, attention=True
        )

    translators = {id_: Translator(id_) for id_ in STYLES}
    for id_, translator in translators.items():
        window.translate("Hallo.")
        common.row(
            f"Switching to {id_}", "", "", window.time(partial(window.workspace.choose, wish=id_))
        )
        python(translator, Decoding(), "Hallo.")
        for strategy in (
            ("beam", "sample", "paths", "virtual") if id_ == "flan-t5-base" else ["beam"]
        ):
            decoding = Decoding(strategy=strategy)
            row(
                f"{id_}, {strategy}",
                partial(milliseconds, python, translator, decoding),
                cli(id_, "--strategy", strategy),
                partial(window.fresh, wish=id_, decoding=decoding),
            )
        window.workspace.choose(decoding=Decoding())

    def grid(text):
        window.window.bench.open(AttentionPanel)
        window.fresh(text, wish=STYLES[0])
        return window.time(partial(window.window.bench.open, HeadsPanel))

    row("The grid of a GPT's 480 heads", None, None, grid)
    for suffix in ".png", ".svg", ".pdf":
        path = folder / f"figure{suffix}"

        def export(text, path=path):
            panel = window.window.bench.open(AttentionPanel)
            window.fresh(text, wish=STYLES[1])
            return milliseconds(save_figure, panel.figure(), path)

        row(f"Exporting {suffix}", None, cli(STYLES[1], "--figure", path), export)

    def arrays(text):
        sentences = [s.sentence for s in python(translators[STYLES[0]], Decoding(), text).segments]
        return milliseconds(to_npz, sentences)

    row(
        "Exporting a GPT's attention", arrays, cli(STYLES[0], "--attention", folder / "a.npz"), None
    )

    def compare(text):
        return [list(run_column(each, text, DE_EN, Decoding())) for each in translators.values()]

    def compared(text):
        window.window.show_compare(True)
        window.fresh("Hallo.")
        return window.fresh(text)

    row(
        "Compare",
        partial(milliseconds, compare),
        lambda text: command("compare", text, "--from", "de", "--to", "en"),
        compared,
    )
    window.window.show_compare(False)


def history(window, store, lines):
    from crossglass.app.window.history import HistoryDialog

    with store._open() as db:
        rows = [(n, line.casefold(), line, line) for n, line in enumerate(lines * 17)][:50_000]
        db.executemany(
            "INSERT INTO history VALUES (NULL, ?, 'de-en', 't5-gpt', ?, ?, ?, '[]')", rows
        )
    opening = window.time(partial(window.window.open_dialog, HistoryDialog))
    common.row("Opening a history of 50,000", milliseconds(store.search, "", 300), "", opening)
    search = partial(window.window.dialogs[HistoryDialog].words.setText, "no such words")
    common.row(
        "Searching it", milliseconds(store.search, "no such words", 300), "", window.time(search)
    )
    common.row(
        "Adding to it", milliseconds(store.remember, Past("de-en", "", "a", "b", [])), "", ""
    )


def main():
    args = common.arguments(__doc__).parse_args()
    installs(Library())
    lines = common.test_set(args.data, "de-en")[0]
    ranked = sorted(lines[-300:], key=len)
    common.heading(
        "Milliseconds, small / large", "Python", "Command line", "Window (longest stall)"
    )
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.set({"pair": "de-en", "model": STYLES[1], "welcomed": True, "history": True})
        window = Window(store)
        translating(window, [ranked[100], ranked[-1]], Path(folder))
        history(window, store, lines)
        window.window.close()


if __name__ == "__main__":
    main()
