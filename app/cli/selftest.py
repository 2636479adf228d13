"""`crossglass selftest`: the real window, a real model, and none of the user's own data."""

import tempfile
import time
from argparse import Namespace
from pathlib import Path
from typing import Any

from crossglass.inference import CrossglassError, Library, Pair
from crossglass.inference.checkpoints.catalog import STARTER
from crossglass.inference.store.database import Store

from .window import start_qt

PATIENCE = 120  # seconds


def run(args: Namespace) -> None:
    library = Library()
    usable = sorted(
        (entry for entry in library.installed() if entry.pairs), key=lambda e: e.id != STARTER
    )
    if not usable:
        raise library.missing([library.entry(STARTER)])
    app, pair = start_qt(), Pair.parse(usable[0].pairs[0])
    from ..window.examples import examples
    from ..window.launch import open_window

    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.set({"pair": str(pair), "model": usable[0].id, "draft": examples(pair.source)[0]})
        window = open_window(library, store)
        try:
            deadline = time.monotonic() + PATIENCE
            while window.state.busy and time.monotonic() < deadline:
                app.processEvents()
                time.sleep(0.002)
            app.processEvents()
            _judge(window)
            if args.screenshot and not window.grab().save(str(args.screenshot)):
                raise CrossglassError(
                    "{path} is not a place where a file can be written.", path=args.screenshot
                )
            print(f"ok: {window.texts.target.text}")
        finally:
            window.close()


def _judge(window: Any) -> None:
    from ..state.language import plainly

    workspace = window.state.workspace
    if isinstance(workspace.problem, Exception):
        raise CrossglassError("{cause}", cause=plainly(workspace.problem))
    if not workspace.complete or window.texts.target.text in ("", workspace.text):
        raise CrossglassError("The window opened, but no translation appeared.")
    if not all(group.panel().figure() for group in window.bench.groups[:2]):
        raise CrossglassError("The translation appeared, but its panels are empty.")
