"""The real window, with t5-small: start, memory, stalls, and what the panels cost. Needs a display."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import common
import psutil

START = """
import sys, time
from crossglass.app.cli.window import Library, Store, start_qt
app = start_qt()
from crossglass.app.window.launch import open_window
from pathlib import Path
window = open_window(Library(), Store(Path(sys.argv[1])))
while not window.windowHandle().isExposed(): app.processEvents()
app.processEvents(); print(time.time())
while not window.state.workspace.complete: app.processEvents(); time.sleep(0.001)
print(time.time()); window.close()
"""


def megabytes():
    return round(psutil.Process().memory_info().rss / 1e6)


class Driver:
    def __init__(self, store):
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        from crossglass.app.cli.window import Library, start_qt

        self.app = start_qt()
        from crossglass.app.window.launch import open_window

        self.window = open_window(Library(), store)
        self.workspace = self.window.state.workspace
        self.loop, self.clock = (
            QEventLoop(),
            QTimer(interval=10, timerType=Qt.TimerType.PreciseTimer),
        )
        self.clock.timeout.connect(self._tick)
        self.settle()

    def _tick(self):
        now = time.perf_counter()
        self.stalls.append(now - self._last - 0.01)
        self._last = now
        if not self.window.state.busy:
            self.loop.quit()

    def settle(self):
        """Run the event loop until all is done. A late tick of a 10 ms timer is a stall."""
        self.stalls, self._last = [], time.perf_counter()
        self.clock.start()
        self.loop.exec()
        self.clock.stop()

    def translate(self, text):
        began, ended = time.perf_counter(), []
        connection = self.workspace.finished.connect(lambda: ended.append(time.perf_counter()))
        self.workspace.set_text(text, pair=self.workspace.choice.pair)
        self.settle()
        self.workspace.finished.disconnect(connection)
        return ended[0] - began

    def first_token(self, text):
        """From the end of the typing pause to the first paint that has words in it."""
        self.translate("")
        began, target = time.perf_counter(), self.window.texts.target
        self.workspace.type_text(text)
        self.workspace.start()
        while not target.text:
            self.app.processEvents()
            time.sleep(0.0005)
        target.repaint()
        seconds = time.perf_counter() - began
        self.settle()
        return seconds


def frame_rates(app):
    import numpy as np

    from crossglass.app.panels.heat import Axis, Heat
    from crossglass.app.panels.heatmap import Heatmap
    from crossglass.app.state.focus import Glow, Word

    values = np.random.default_rng(0).random((512, 512), np.float32)
    axis = Axis([f"word{n}" for n in range(512)], [Word("target", (n, n + 1)) for n in range(512)])
    sinks = {"prompt": values[0] / 2, "end": values[1] / 2}
    view = Heatmap()
    view.resize(1260, 640)
    view.show()
    actions = {
        "streaming": lambda n: view.show_heat(
            Heat(
                values[: 453 + n],
                Axis(*(part[: 453 + n] for part in axis)),
                axis,
                "",
                "",
                {k: v[: 453 + n] for k, v in sinks.items()},
            )
        ),
        "hover": lambda n: view.light(Glow(target=(np.array([[n * 8, n * 8 + 1]]), np.ones(1)))),
        "zoom": lambda n: view.zoom(1.05),
    }
    for name, act in actions.items():
        began = time.perf_counter()
        for n in range(60):
            act(n)
            app.processEvents()
        common.row(
            f"512×512 heatmap, {name}: frames a second", round(60 / (time.perf_counter() - began))
        )
    view.close()


def main():
    args = common.arguments(__doc__, 2000).parse_args()
    from crossglass.inference.store.database import Store

    common.translator("t5-small").load("t5-small")
    lines = common.test_set(args.data, "en-de")[0]
    common.heading("Window", "Measured")
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        store.set({"model": "t5-small", "draft": lines[0], "welcomed": True})
        starts = []
        for _ in range(5):
            began = time.time()
            starts.append(
                [
                    float(t) - began
                    for t in subprocess.check_output([sys.executable, "-c", START, folder]).split()
                ]
            )
        common.row("Seconds to a visible window", common.spread([s[0] for s in starts], digits=2))
        common.row(
            "Seconds to a first translation", common.spread([s[1] for s in starts], digits=2)
        )
        driver = Driver(store)
        driver.workspace.set_text(lines[1])  # this loads the language detector too
        driver.settle()
        common.row("Memory with t5-small loaded, MB", megabytes())
        common.row(
            "Typing pause to first token on screen, ms",
            common.spread([driver.first_token(line) for line in lines[10:30]], 1000),
        )
        times, stalls = {True: [], False: []}, []
        for start in range(100, 160, 4):
            for _ in range(2):
                driver.window.panels.click()
                driver.translate("")
                times[driver.window.panels.isChecked()].append(
                    driver.translate("\n\n".join(lines[start : start + 4]))
                )
                stalls += driver.stalls
        common.row("Longest stall while streaming, ms", round(max(stalls) * 1000))
        common.row(
            "Open panels slow decoding by",
            f"{statistics.median(a / b for a, b in zip(times[True], times[False], strict=True)) - 1:.0%}",
        )
        marks = {}
        driver.translate("")
        driver.workspace.translated.connect(
            lambda: marks.setdefault(
                4 * driver.workspace.done // max(driver.workspace.total, 1), megabytes()
            )
        )
        driver.translate("\n\n".join(lines[-args.count :]))
        common.row(
            f"Memory at each quarter of {args.count} sentences, MB",
            ", ".join(str(marks[n]) for n in sorted(marks) if n),
        )
        common.row(
            "Longest stall during those, after the paste, ms", round(max(driver.stalls[3:]) * 1000)
        )
        driver.window.close()
        frame_rates(driver.app)


if __name__ == "__main__":
    main()
