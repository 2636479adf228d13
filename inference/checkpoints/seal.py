"""A folder's list of its own files. A sealed folder is complete, and damage to it shows."""

import json
import zlib
from pathlib import Path

from ..store.files import write_atomically

SEAL = "seal.json"


def seal(folder: Path) -> None:
    paths = (p for p in sorted(folder.rglob("*")) if p.is_file() and p.name != SEAL)
    listed = {
        p.relative_to(folder).as_posix(): [p.stat().st_size, p.stat().st_mtime_ns, _checksum(p)]
        for p in paths
    }
    write_atomically(folder / SEAL, json.dumps(listed).encode())


def is_sealed(folder: Path) -> bool:
    return (folder / SEAL).exists()


def damaged(folder: Path, *, thorough: bool = False) -> list[Path]:
    """The files that differ from the seal. Unless `thorough`, an untouched file is not read."""
    try:
        listed = json.loads((folder / SEAL).read_bytes())
    except (OSError, ValueError):
        return [folder / SEAL]

    def intact(path: Path, size: int, modified: int, checksum: int) -> bool:
        if not path.is_file() or path.stat().st_size != size:
            return False
        untouched = path.stat().st_mtime_ns == modified and not thorough
        return untouched or _checksum(path) == checksum

    return [folder / name for name, facts in listed.items() if not intact(folder / name, *facts)]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
