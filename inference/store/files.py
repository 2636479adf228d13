"""Where the user's data lives, and writing a file so that it is whole or untouched."""

import os
import shutil
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    chosen = os.environ.get("CROSSGLASS_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("Crossglass", appauthor=False)


def write_atomically(path: Path, data: bytes, *, private: bool = False) -> None:
    path = path.resolve()
    if path.exists() and not path.is_file():  # such as a pipe, which cannot be replaced
        path.write_bytes(data)
        return
    draft = path.with_name(f".{os.urandom(16).hex()}.part")
    mode = 0o600 if private else 0o666
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
