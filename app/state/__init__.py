"""What the window shows, apart from how it looks. Widgets get these objects and subscribe."""

from crossglass.inference import Library
from crossglass.inference.store.database import Store

from .comparison import Comparison
from .inspection import Inspection
from .installer import Installer
from .keeper import Keeper
from .worker import Worker
from .workspace import Workspace


class State:
    def __init__(self, library: Library, store: Store) -> None:
        self.library = library
        # Models run on one thread, so that they never compete for the cores that they time.
        self.engine, self.chores = Worker("engine"), Worker("chores")
        self.installer = Installer(library)
        self.workspace = Workspace(library, self.engine, self.chores)
        self.inspection = Inspection(self.workspace, self.engine)
        self.comparison = Comparison(self.workspace, self.engine)
        self.keeper = Keeper(store, self.workspace, self.chores)
        self.installer.finished.connect(self.workspace.models_changed)
        self.installer.refused.connect(self.workspace.avoid)

    @property
    def busy(self) -> bool:
        return any(part.waiting for part in (self.workspace, self.comparison)) or any(
            part.busy for part in (self.engine, self.chores, self.installer)
        )

    def close(self) -> None:
        self.keeper.close()
        for part in self.workspace, self.comparison, self.installer, self.engine, self.chores:
            part.close()
