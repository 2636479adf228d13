"""The command, run as a user runs it."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

EN_DE = "--from", "en", "--to", "de", "--model", "t5-small"
COMMAND = (
    sys.executable,
    "-I",
    "-c",
    "import sys; from crossglass.app.cli import main; sys.exit(main())",
)


@pytest.fixture
def run(library, tmp_path):
    def start(*arguments, feed=b"", before=(), **changes):
        environment = os.environ | {"CROSSGLASS_HOME": str(library.folder)} | changes
        done = subprocess.run(
            [*before, *COMMAND, *map(str, arguments)],
            input=feed,
            capture_output=True,
            cwd=tmp_path,
            env={name: value for name, value in environment.items() if value is not None},
        )
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return start


def test_one_line(run):
    assert run("translate", "Good morning.", *EN_DE) == (0, "Guten Morgen.\n", "")


def test_lines_from_standard_input(run):
    feed = "Good evening.\r\n\r\nThe café\r\n".encode("utf-16")
    assert (
        run("translate", "-", "--lines", *EN_DE, feed=feed)[1] == "Guten Abend.\r\n\r\nDas Café\r\n"
    )


def test_json_and_attention(run, tmp_path):
    described = json.loads(
        run("translate", "7\nThe cat is black.", "--json", "--attention", "a.npz", *EN_DE)[1]
    )
    number, sentence = described["segments"]
    assert (described["text"], number["model"]) == ("7\nDie Katze ist schwarz.", None)
    with np.load(tmp_path / "a.npz") as arrays:
        source, target = len(arrays["1/source_ids"]), len(arrays["1/target_ids"])
        assert arrays["1/target_ids"].tolist() == [
            token["id"] for token in sentence["target_tokens"]
        ]
        assert arrays["1/cross"].shape == (6, 8, target, source)
        assert arrays["1/decoder"].shape == (6, 8, target, target)
    assert len(sentence["timings"]["token_ms"]) == target


def test_a_document_with_a_glossary(run, tmp_path):
    (tmp_path / "文 in.html").write_text("<p>The <b>dog</b> is black.</p>")
    (tmp_path / "terms.tsv").write_text("dog\tPudel\n")
    assert (
        run("translate", "-i", "文 in.html", "-o", "out.html", "--glossary", "terms.tsv", *EN_DE)[0]
        == 0
    )
    assert "<b>Pudel</b> ist schwarz.</p>" in (tmp_path / "out.html").read_text()


def test_flags_go_to_standard_error(run):
    status, _, errors = run(
        "translate", "He paid 4817 euros in 1993 for the old red boat.", "--mean-source", *EN_DE
    )
    assert status == 0
    assert "warning: source line 1, '4817': This number" in errors


def test_align(run):
    feed = b"the red book , please\t||| le livre rouge , s'il vous plait\n\n"
    first, second = run("align", "--from", "en", "--to", "fr", "--model", "t5-small", feed=feed)[
        1
    ].splitlines()
    assert {"0-0", "1-2", "2-1", "3-3"} <= set(first.split())
    assert second == ""


def test_a_figure_needs_no_display(run, tmp_path):
    assert (
        run(
            "translate",
            "The cat.",
            "--figure",
            "a.svg",
            "--view",
            "cross",
            *EN_DE,
            DISPLAY=None,
            QT_QPA_PLATFORM=None,
        )[0]
        == 0
    )
    assert "Katze" in (tmp_path / "a.svg").read_text()


def test_models_list(run):
    assert any(
        line.startswith("t5-small") and "installed" in line
        for line in run("models", "list")[1].splitlines()
    )


def test_selftest(run, tmp_path):
    status, output, _ = run("selftest", "--screenshot", "shot.png")
    assert status == 0
    assert output.startswith("ok: Die alte Brücke")
    assert (tmp_path / "shot.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["translate", "Hi"], "--to"),
        (["translate", "Hi", "--from", "xx", "--to", "de"], "Unknown language"),
        (["translate", "Hi", "--to", "de"], "--from"),
        (["translate", "Hi", *EN_DE[:-1], "t5-smal"], "nearest are: t5-small"),
        (["translate", "Hi", *EN_DE, "--strategy", "virtual", "--beam", "3"], "no effect"),
        (["translate", "Hi", *EN_DE, "--bridge", "0"], "Only a hybrid"),
        (["translate", "-i", "absent.txt", *EN_DE], "absent.txt: No such file"),
        (["translate", "Hi", "-o", "absent/out.txt", *EN_DE], "not a place"),
        (
            ["translate", "Hej", "--from", "sv", "--to", "en", "--offline"],
            "models install opus-mt-sv-en",
        ),
        (["models", "remove", "opus-mt-sv-en"], "not among"),
    ],
)
def test_a_mistake_gets_one_clear_line(run, arguments, cause):
    status, output, errors = run(*arguments)
    assert (status != 0, output, errors.count("\n")) == (True, "", 1)
    assert cause in errors


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize(("platform", "advice"), [(None, "no display"), ("absent", "apt install")])
def test_with_no_display_it_says_what_to_do(run, platform, advice):
    status, _, errors = run(DISPLAY=None, WAYLAND_DISPLAY=None, QT_QPA_PLATFORM=platform)
    assert status == 1
    assert advice in errors


@pytest.mark.skipif(
    not shutil.which("strace"), reason="needs strace, to see native code's calls too"
)
@pytest.mark.parametrize(
    "arguments", [["selftest"], ["translate", "The weather is nice today.", "--to", "de"]]
)
def test_starting_and_translating_make_no_network_call(run, tmp_path, arguments):
    """onnxruntime's telemetry, left on, would also write a device identifier into the home folder."""
    (home := tmp_path / "person").mkdir()
    watch = "strace", "-f", "--seccomp-bpf", "-e", "trace=network", "-o", "calls"
    assert (
        run(
            *arguments,
            before=watch,
            HOME=str(home),
            XDG_CACHE_HOME=None,
            CI=None,
            ORT_DISABLE_TELEMETRY=None,
        )[0]
        == 0
    )
    calls = (tmp_path / "calls").read_text()
    assert "exited with 0" in calls
    assert "AF_INET" not in calls
    assert not list(home.rglob("*onnxruntime*"))


def test_compare(run, large_library):
    described = json.loads(
        run(
            "compare",
            "Ich habe ein Haus.",
            "--from",
            "de",
            "--to",
            "en",
            "--json",
            "--reference",
            "I have a house.",
        )[1]
    )
    assert [(c["model"], c["chrf"]) for c in described["columns"]] == [
        ("smollm2-360m", 100),
        ("flan-t5-base", 100),
        ("t5-gpt", 100),
    ]
