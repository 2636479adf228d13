"""A log of unexpected errors. It says where they happened, and never what was being translated."""

import contextlib
import platform
import time
import traceback
from pathlib import Path

from crossglass.inference.store.files import home

MOST_BYTES = 1 << 20


def log_path() -> Path:
    return home() / "errors.log"


def log(error: BaseException) -> None:
    """An exception's message can quote the user's text, so only its type is written."""
    lines = [f"{time.strftime('%Y-%m-%d %H:%M:%S')} {platform.platform()} {type(error).__name__}"]
    for frame in traceback.extract_tb(error.__traceback__):
        lines.append(f"  {'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} {frame.name}")
    with contextlib.suppress(OSError):
        path = log_path()
        path.parent.mkdir(parents=True, exist_ok=True)
        full = path.exists() and path.stat().st_size > MOST_BYTES
        with path.open("w" if full else "a", encoding="utf-8") as file:
            file.write("\n".join(lines) + "\n")
