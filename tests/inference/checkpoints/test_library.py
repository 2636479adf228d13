"""Installing, against a hub on this machine."""

import errno
import os
import pickle
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tiny
from hub import Hub

from crossglass.inference import Library, Pair, Translator
from crossglass.inference.checkpoints import download, trial
from crossglass.inference.checkpoints import library as library_module
from crossglass.inference.checkpoints.catalog import catalog
from crossglass.inference.checkpoints.routes import route
from crossglass.inference.checkpoints.transfer import export_model, import_model
from crossglass.inference.errors import DownloadError, ModelError
from crossglass.inference.graphs.storage import WeightFile
from crossglass.inference.languages import LANGUAGES

ID = "opus-mt-de-en"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "PAUSE", 0)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    server = Hub(tiny.write("marian", tmp_path / "hub", layout="legacy"))
    yield server
    server.close()


@pytest.fixture
def shelf(tmp_path, hub):
    return Library(tmp_path / "我的 models", mirror=hub.url)


def works(shelf, id_=ID, **options):
    translator = Translator(id_, library=Library(shelf.folder), **options)
    return (
        translator.translate("a dog", source="de", target="en", repair=False).segments[0].sentence
        is not None
    )


def test_install_use_and_remove(shelf):
    stages = []
    shelf.install(ID, lambda progress: stages.append(progress.stage), check=False)
    assert list(dict.fromkeys(stages)) == ["download", "compile", "check"]
    assert works(shelf)
    shelf.remove(ID)
    assert [path.name for path in shelf.folder.rglob("*") if path.is_file()] in (
        [],
        ["models.lock"],
    )


def test_a_sharded_checkpoint(shelf, hub, tmp_path):
    hub.folder = tiny.write("qwen3", tmp_path / "sharded")
    shelf.install("lmt-60-0.6b", check=False)
    assert works(shelf, "lmt-60-0.6b")


def test_a_cut_connection_resumes_where_it_broke(shelf, hub):
    hub.faults = ["cut", "cut"]
    shelf.install(ID, check=False)
    first, second, third = hub.weight_requests()
    assert 0 == first < second < third


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        (["flip"], "checksum"),
        ([403], "refuses"),
        ([404], "no weights"),
        ([429] * 4, "limiting"),
        ([500] * 4, "HTTP 500"),
    ],
)
def test_a_failure_is_named_and_a_retry_works(shelf, hub, faults, message):
    hub.faults = list(faults)
    with pytest.raises(DownloadError, match=message):
        shelf.install(ID, check=False)
    assert shelf.installed() == []
    shelf.install(ID, check=False)
    assert works(shelf)


def test_no_server(shelf):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        shelf.mirror = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(DownloadError, match="Cannot reach"):
            shelf.install(ID)


def test_a_proxy_is_honoured(shelf, hub, monkeypatch):
    monkeypatch.delenv("NO_PROXY")
    monkeypatch.delenv("no_proxy", raising=False)
    monkeypatch.setenv("http_proxy", hub.url)
    with socket.socket() as closed:  # only the proxy can answer for this address
        closed.bind(("127.0.0.1", 0))
        shelf.mirror = f"http://127.0.0.1:{closed.getsockname()[1]}"
        shelf.install(ID, check=False)
    assert works(shelf)


def test_a_full_disk_leaves_nothing_half_made(shelf, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(WeightFile, "add", full)
        with pytest.raises(OSError, match="No space"):
            shelf.install(ID, check=False)
    assert shelf.installed() == list(shelf.folder.glob("compiled/*/*")) == []
    shelf.install(ID, check=False)
    assert works(shelf)


@pytest.mark.parametrize("bundled", [True, False])
def test_a_model_from_a_processor_with_vnni_works_on_one_without(
    shelf, tmp_path, monkeypatch, bundled
):
    monkeypatch.setattr("crossglass.inference.runtime.model.saturates", lambda _: False)
    shelf.install(ID, check=False)
    shutil.rmtree(shelf.folder / "checkpoints")
    if bundled:
        shelf.folder.rename(tmp_path / "library")
        monkeypatch.setattr(sys, "_MEIPASS", str(tmp_path), raising=False)
    monkeypatch.setattr("crossglass.inference.runtime.model.saturates", lambda _: True)
    assert works(shelf)
    (rows,) = tmp_path.rglob("rows.bin")
    assert rows.is_relative_to(shelf.folder)
    written = rows.stat().st_mtime_ns
    assert works(shelf)
    assert rows.stat().st_mtime_ns == written
    rows.write_bytes(b"")
    with pytest.raises(ModelError, match="damaged"):
        works(shelf)


def test_a_killed_install_resumes(shelf, hub):
    hub.faults = ["stall"]
    environment = os.environ | {"CROSSGLASS_HOME": str(shelf.folder), "HF_ENDPOINT": hub.url}
    with subprocess.Popen(
        [
            sys.executable,
            "-c",
            f"from crossglass.inference import Library; Library().install({ID!r})",
        ],
        env=environment,
    ) as process:
        assert hub.stalled.wait(60)
        for _ in range(500):
            if any(part.stat().st_size for part in shelf.folder.rglob("*.bin.part")):
                break
            time.sleep(0.02)
        process.kill()
    assert shelf.installed() == []
    shelf.install(ID, check=False)
    assert hub.weight_requests()[-1] > 0
    assert works(shelf)


def test_two_installs_at_once_download_once(shelf, hub):
    with ThreadPoolExecutor(2) as pool:
        list(
            pool.map(
                lambda _: Library(shelf.folder, mirror=hub.url).install(ID, check=False), range(2)
            )
        )
    assert hub.weight_requests() == [0]
    assert works(shelf)


def test_a_model_that_fails_its_trial_is_not_offered(shelf):
    with pytest.raises(ModelError, match="was not installed: it translated"):
        shelf.install(ID)
    assert shelf.installed() == []


def test_if_int8_is_at_fault_it_compiles_finer(shelf, monkeypatch):
    def only_exact(model, *_, **__):
        if model.architecture.precision != "float32":
            raise trial.FailedTrialError("garbled")

    monkeypatch.setattr(trial, "_try_translation", only_exact)
    shelf.install(ID)
    assert shelf.load(ID).architecture.precision == "float32"


def test_damage_is_noticed_and_installing_repairs_it(shelf):
    shelf.install(ID, check=False)
    for path in [*shelf.folder.rglob("weights.bin"), *shelf.folder.rglob("pytorch_model.bin")]:
        path.write_bytes(path.read_bytes()[::-1])
    with pytest.raises(ModelError, match="damaged"):
        works(shelf)
    shelf.install(ID, check=False)
    assert works(shelf)


def test_a_new_builder_or_precision_compiles_offline(shelf, hub, monkeypatch):
    shelf.install(ID, check=False)
    hub.requests.clear()
    monkeypatch.setattr(library_module, "BUILDER", 99)
    assert works(shelf)
    assert works(shelf, precision="int4")
    assert sorted(path.name for path in shelf.folder.glob("compiled/*/*")) == ["int4-99", "int8-99"]
    assert hub.requests == []


def test_import_export_and_import_elsewhere(shelf, tmp_path):
    entry = import_model(
        shelf, tiny.write("qwen2", tmp_path / "我的 Qwen"), pairs=["de-en"], check=False
    )
    export_model(shelf, entry.id, file := tmp_path / "带走 me.crossglass-model")
    import_model(other := Library(tmp_path / "other"), file, check=False)
    assert works(other, "我的-qwen")
    file.write_bytes(file.read_bytes()[:-3000])
    with pytest.raises(ModelError, match="not an intact"):
        import_model(Library(tmp_path / "third"), file)


def test_an_unsupported_architecture_is_refused_by_name(shelf, tmp_path):
    folder = tiny.write("llama", tmp_path / "odd")
    (folder / "config.json").write_text('{"model_type": "mamba"}')
    with pytest.raises(ModelError, match="mamba is not supported"):
        import_model(shelf, folder, pairs=["de-en"])


def test_a_pickle_cannot_run_code(shelf, tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    folder = tiny.write("marian", tmp_path / "trap", layout="legacy")
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(ModelError, match="asks to run"):
        import_model(shelf, folder, pairs=["de-en"])
    assert not (tmp_path / "sprung").exists()


def test_the_catalog_covers_every_language_both_ways(shelf):
    assert len(LANGUAGES) > 50
    for code in set(LANGUAGES) - {"en"}:
        for pair in Pair.of(code, "en"), Pair.of("en", code):
            ((entry, _),) = route(shelf, pair)
            assert "{text}" in "".join(filter(None, entry.prompts(pair)))
    assert all(
        set(entry.chrf) <= set(entry.run) <= set(entry.pairs) for entry in catalog().values()
    )
    assert [entry.id for entry, _ in route(shelf, Pair.of("zh", "ru"))] == [
        "opus-mt-zh-en",
        "opus-mt-en-ru",
    ]
