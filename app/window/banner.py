"""One strip for whatever stands between the user and a translation, with the way past it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QProgressBar, QPushButton, QWidget

from crossglass.inference import NotInstalledError
from crossglass.inference.checkpoints.catalog import Entry, Pack, packs
from crossglass.inference.checkpoints.library import Progress
from crossglass.inference.errors import ModelError

from ..panels.theme import button, configured, label, row
from ..state import State
from ..state.language import pair_name, plainly, size_name, tr

Action = tuple[str, Callable[[], object]]


class Notice(NamedTuple):
    text: str
    actions: list[Action]
    kind: str = "notice"


def show_progress(progress: Progress | None, text: QLabel, bar: QProgressBar) -> None:
    bar.setVisible(progress is not None)
    if progress:
        model, stage, done, total = progress
        doing = {
            "wait": tr("Waiting for another install to finish…"),
            "download": tr(
                "Downloading {model}: {done} of {total}",
                model=model,
                done=size_name(done / 1e6),
                total=size_name(total / 1e6),
            ),
            "compile": tr("Preparing {model}…", model=model),
            "check": tr("Trying {model} out…", model=model),
        }
        text.setText(doing[stage])
        bar.setRange(0, total >> 16)
        bar.setValue(min(done, total) >> 16)


class Banner(QWidget):
    def __init__(self, state: State, open_pack: Callable[[Pack], object]) -> None:
        super().__init__()
        self.state, self._open_pack = state, open_pack
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.text, self.bar = (
            label(wrap=True),
            configured(QProgressBar(textVisible=False), minimumWidth=200),
        )
        self.buttons: list[QPushButton] = [button("", partial(self._act, n)) for n in range(4)]
        self._actions: list[Action] = []
        layout = row((self.text, 1), self.bar, *self.buttons)
        layout.setContentsMargins(12, 5, 6, 5)
        self.setLayout(layout)
        workspace = state.workspace
        for signal in (
            workspace.problem_changed,
            workspace.models,
            state.installer.changed,
            state.comparison.changed,
            state.keeper.changed,
        ):
            signal.connect(self._show)
        workspace.choice_changed.connect(self._forget_refusal)
        self._pair = workspace.choice.pair
        self._show()

    def _act(self, n: int) -> None:
        self._actions[n][1]()

    def _forget_refusal(self) -> None:
        if self._pair != self.state.workspace.choice.pair:
            self._pair = self.state.workspace.choice.pair
            self.state.installer.dismiss()

    def _show(self) -> None:
        problem = self.state.workspace.problem
        progress = self.state.installer.progress or (
            problem if isinstance(problem, Progress) else None
        )
        notice = self._notice(progress)
        self.setVisible(notice is not None)
        if notice is None:
            return
        self.text.setText(notice.text)
        show_progress(progress, self.text, self.bar)
        self._actions = notice.actions
        for n, made in enumerate(self.buttons):
            made.setVisible(n < len(notice.actions))
            made.setText(notice.actions[n][0] if n < len(notice.actions) else "")
            _restyle(made, "primary" if n == 0 and not progress and notice.kind == "notice" else "")
        _restyle(self, notice.kind)

    def _notice(self, progress: Progress | None) -> Notice | None:
        workspace, installer, keeper = self.state.workspace, self.state.installer, self.state.keeper
        if progress:
            return Notice("", [(tr("Cancel"), installer.cancel)] if installer.busy else [])
        notice = self._obstacle()
        if installer.error:  # with whatever can be tried next
            text, actions = (f" {notice.text}", notice.actions) if notice else ("", [])
            return Notice(
                plainly(installer.error) + text,
                [*actions, (tr("Dismiss"), installer.dismiss)],
                "problem",
            )
        if notice:
            return notice
        if keeper.error:
            return Notice(plainly(keeper.error), [(tr("Dismiss"), keeper.dismiss)], "problem")
        installed = {entry.id for entry in workspace.library.installed()}
        offers = [self._pack(pack) for pack in packs() if not installed >= set(pack.models)]
        if offers and not keeper.settings.get("welcomed") and not workspace.paused:
            later = tr("Not now"), lambda: keeper.set(welcomed=True)
            return Notice(tr("More to try, downloaded once and then offline:"), [*offers, later])
        return None

    def _obstacle(self) -> Notice | None:
        workspace, comparison, library = (
            self.state.workspace,
            self.state.comparison,
            self.state.library,
        )
        problem, choice = workspace.problem, workspace.choice
        elsewhere = [self._pack(packs()[0])] if str(choice.pair) != packs()[0].pair else []
        if isinstance(problem, NotInstalledError):
            entries = [library.entry(id_) for id_ in problem.models]
            if all(
                entry in library.installed() for entry in entries
            ) and not library.megabytes_needed(entries):
                repair = tr("Repair"), partial(self.state.installer.install, problem.models)
                return Notice(
                    tr("The files of {name} are damaged.", name=entries[0].name),
                    [repair],
                    "problem",
                )
            return self._offer(entries, elsewhere if choice.wish in ("gpt", "hybrid") else [])
        if isinstance(problem, ModelError):
            best = (
                [(tr("Use the best model"), partial(workspace.choose, wish=None))]
                if choice.wish
                else []
            )
            return Notice(plainly(problem), [*best, *elsewhere])
        if isinstance(problem, Exception):
            return Notice(
                plainly(problem), [(tr("Dismiss"), partial(workspace.complain, None))], "problem"
            )
        if workspace.paused and None in comparison.entries:
            text = tr("Not every style has a model for {pair}.", pair=pair_name(choice.pair))
            return Notice(
                text,
                elsewhere
                + (self._offer(comparison.lacking, []).actions if comparison.lacking else []),
            )
        return (
            self._offer(comparison.lacking, []) if workspace.paused and comparison.lacking else None
        )

    def _offer(self, entries: list[Entry], others: list[Action]) -> Notice:
        size = size_name(self.state.library.megabytes_needed(entries))
        text = tr(
            "{pair} needs {names}.",
            pair=pair_name(self.state.workspace.choice.pair),
            names=", ".join(e.name for e in entries),
        )
        install = partial(self.state.installer.install, [entry.id for entry in entries])
        return Notice(text, [(tr("Download ({size})", size=size), install), *others])

    def _pack(self, pack: Pack) -> Action:
        library = self.state.library
        lacking = [
            entry for entry in map(library.entry, pack.models) if entry not in library.installed()
        ]
        megabytes, show = library.megabytes_needed(lacking), partial(self._open_pack, pack)
        name = tr(pack.name) + f" ({size_name(megabytes)})" * bool(megabytes)
        return name, partial(
            self.state.installer.install, [e.id for e in lacking], show
        ) if lacking else show


def _restyle(widget: QWidget, kind: str) -> None:
    if widget.property("kind") != kind:
        widget.setProperty("kind", kind)
        widget.style().polish(widget)
