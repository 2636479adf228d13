import pytest

from crossglass.app.window.launch import open_window
from crossglass.inference.store.database import Store


@pytest.fixture
def settle(qtbot):
    def wait(window):
        for _ in range(2):  # finishing one thing can start another
            qtbot.wait(1)
            qtbot.waitUntil(lambda: not window.state.busy, timeout=120_000)
        return window

    return wait


@pytest.fixture
def launch(qtbot, settle, library, tmp_path):
    windows = []

    def start(shelf=library, **settings):
        store = Store(tmp_path / "store")
        store.set({"language": "en"} | settings)
        windows.append(open_window(shelf, store))
        qtbot.addWidget(windows[-1])
        return settle(windows[-1])

    yield start
    assert not (tmp_path / "home" / "errors.log").exists()


@pytest.fixture
def window(launch):
    return launch(model="t5-small", draft="I have read the red book.")
