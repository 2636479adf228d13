"""Set Crossglass up in .venv, with nothing but Python, and run it.

python run.py                 open the window, with t5-small ready
python run.py test            run the tests
python run.py translate ...   or any other crossglass command
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")


def call(program: str, *arguments: str, cwd: "Path | None" = None) -> None:
    """Its output goes to standard error, and its failure is ours."""
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=cwd, stdout=sys.stderr):
        sys.exit(status)


def set_up(extra: str) -> None:
    recipe, stamp = (ROOT / "pyproject.toml").read_bytes(), VENV / f"installed{extra}"
    if stamp.exists() and stamp.read_bytes() == recipe:
        return
    print("Installing Crossglass into .venv. This happens once.", file=sys.stderr)
    if not list(PROGRAMS.glob("pip*")):
        try:
            venv.create(VENV, with_pip=True)
        except (subprocess.CalledProcessError, SystemExit):
            sys.exit(
                "Python's venv module is incomplete. On Debian or Ubuntu: sudo apt install python3-venv"
            )
    call("python", "-I", "-m", "pip", "install", "--quiet", "--editable", f".{extra}", cwd=ROOT)
    stamp.write_bytes(recipe)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Crossglass needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        set_up("[test]")
        return subprocess.call([PROGRAMS / "pytest", *arguments[1:]], cwd=ROOT)
    set_up("")
    starter = VENV / "starter"
    first = arguments in ([], ["selftest"]) and not starter.exists()
    # If the hub is out of reach, the window still opens, and offers the download itself.
    if first and not subprocess.call([PROGRAMS / "crossglass", "models", "install", "t5-small"]):
        starter.touch()
    return subprocess.call([PROGRAMS / "crossglass", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
