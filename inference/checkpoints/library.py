"""The models on this machine.

models/ID.json          that it is installed, and at which precision; written last
checkpoints/NAME/       the download, which is the user's data
compiled/ID/KEY/        graphs: a cache, rebuilt offline whenever the builder changes
"""

import json
import shutil
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from ..alignment.aligner import Aligner
from ..errors import InputError, ModelError, NotInstalledError
from ..runtime.derived import write_rows
from ..runtime.model import Model, lacks_rows
from ..store.files import home, write_atomically
from .catalog import Entry, catalog
from .seal import damaged, is_sealed, seal

FORMAT = 1  # of models/ID.json
BUILDER = 5  # raise it whenever compiled folders change, and they are rebuilt
PRECISIONS = ("int4", "int8", "float32")


class Progress(NamedTuple):
    model: str
    stage: str  # "wait", "download", "compile" or "check"
    done: int = 0  # bytes
    total: int = 0


Report = Callable[[Progress], None]  # it may raise, to cancel


def quietly(progress: Progress) -> None:
    """The report that tells nobody."""


class Loaded(Model):
    """A model ready to translate."""

    def __init__(self, entry: Entry, folder: Path, threads: int | None = None) -> None:
        super().__init__(folder, threads)
        self.entry = entry
        self.aligner = Aligner.read(folder)


class Library:
    def __init__(self, folder: Path | None = None, *, mirror: str = "") -> None:
        self.folder, self.mirror = folder or home(), mirror
        bundle = getattr(sys, "_MEIPASS", None)  # an installer brings a model, already compiled
        self._shelves = [self.folder, *([Path(bundle) / "library"] if bundle else [])]
        self._loaded: WeakValueDictionary[tuple[Path, int | None], Loaded] = WeakValueDictionary()

    # What there is.

    def _records(self) -> dict[str, dict[str, Any]]:
        records = {}
        for path in (p for shelf in self._shelves[::-1] for p in shelf.glob("models/*.json")):
            try:
                record = json.loads(path.read_bytes())
                records[path.stem] = record | {"entry": Entry(**record["entry"])}
            except (ValueError, TypeError, KeyError):
                continue  # as good as absent: installing again rewrites it, and downloads nothing
        return records

    def installed(self) -> list[Entry]:
        return [catalog().get(id_, record["entry"]) for id_, record in self._records().items()]

    def entries(self) -> list[Entry]:
        """The catalog, and what the user has imported."""
        return list(dict.fromkeys([*catalog().values(), *self.installed()]))

    def entry(self, id_: str) -> Entry:
        known = {entry.id: entry for entry in self.entries()}
        if id_ not in known:
            from difflib import get_close_matches

            close = get_close_matches(id_, known, 3, 0.3) or list(known)[:3]
            raise ModelError(
                "There is no model {name!r}. The nearest are: {close}.",
                name=id_,
                close=", ".join(close),
            )
        return known[id_]

    def checkpoint(self, entry: Entry) -> Path:
        name = entry.repository.replace("/", "--") or f"imported--{entry.id}"
        return self.folder / "checkpoints" / name

    def megabytes_needed(self, entries: Iterable[Entry]) -> int:
        """What installing these would download. A hybrid shares its parents' checkpoints."""
        parts = {part for entry in entries for part in entry.checkpoints}
        return sum(part.megabytes for part in parts if not is_sealed(self.checkpoint(part)))

    # Using a model.

    def load(
        self,
        id_: str,
        precision: str | None = None,
        threads: int | None = None,
        report: Report = quietly,
    ) -> Loaded:
        """Never downloads. A precision that was not compiled yet is compiled now."""
        entry, record = self.entry(id_), self._records().get(id_)
        if record is None:
            raise self.missing([entry])
        place = self._compiled(entry, precision or record["precision"])
        folder = next((s / place for s in self._shelves if (s / place).exists()), None)
        if folder is None:
            if not all(is_sealed(self.checkpoint(part)) for part in entry.checkpoints):
                raise self.missing([entry])
            with self.locked(id_, report):
                folder = self._build(entry, precision or record["precision"], report, check=False)
        if (loaded := self._loaded.get((folder, threads))) is None:
            if damaged(folder):
                raise _damage(entry)
            if lacks_rows(folder):
                with self.locked(id_, report):
                    folder = self._refit(entry, folder, self.folder / place, report)
            loaded = self._loaded[folder, threads] = Loaded(entry, folder, threads)
        return loaded

    def missing(self, entries: list[Entry]) -> NotInstalledError:
        error = NotInstalledError(
            "{names} must be downloaded first ({size} MB): run `crossglass models install {ids}`, or call Library().install({first!r}).",
            names=" + ".join(entry.name for entry in entries),
            size=self.megabytes_needed(entries),
            ids=" ".join(entry.id for entry in entries),
            first=entries[0].id,
        )
        error.models = [entry.id for entry in entries]
        return error

    # Changing what there is.

    def install(
        self,
        id_: str,
        report: Report = quietly,
        *,
        precision: str | None = None,
        check: bool = True,
    ) -> None:
        """Download, compile and try a model; or repair one. It appears whole or not at all."""
        entry = self.entry(id_)
        with self.locked(id_, report):
            precision = precision or self._records().get(id_, {}).get("precision")
            for part in entry.checkpoints:
                self._fetch(part, report)
            self.register(entry, precision or "int8", report, check=check)

    def register(self, entry: Entry, precision: str, report: Report, *, check: bool) -> None:
        """Compile a checkpoint that is in place, more finely if need be, and list the model."""
        from .trial import FailedTrialError

        self._compiled(entry, precision)
        for attempt in PRECISIONS[PRECISIONS.index(precision) :]:
            try:
                self._build(entry, attempt, report, check=check)
                break
            except FailedTrialError:
                if attempt == PRECISIONS[-1]:
                    raise
        record = {"format": FORMAT, "precision": attempt, "entry": asdict(entry)}
        (self.folder / "models").mkdir(exist_ok=True)
        write_atomically(self.folder / "models" / f"{entry.id}.json", json.dumps(record).encode())

    def remove(self, id_: str) -> None:
        """Delete a model, and any download of it that no other model shares."""
        entry = self.entry(id_)
        with self.locked(id_, quietly):
            record = self.folder / "models" / f"{id_}.json"
            used = {p for other in self.installed() if other != entry for p in other.checkpoints}
            folders = [self.checkpoint(part) for part in entry.checkpoints if part not in used]
            if not any(path.exists() for path in [record, *folders]):
                raise ModelError("{name} is not among the downloaded models.", name=id_)
            record.unlink(missing_ok=True)
            for folder in self.folder / "compiled" / id_, *folders:
                shutil.rmtree(folder, ignore_errors=True)

    @contextmanager
    def locked(self, id_: str, report: Report) -> Iterator[None]:
        """One change at a time, across processes."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / "models.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.2)
            except Timeout:
                report(Progress(id_, "wait"))
        try:
            yield
        finally:
            lock.release()

    def _fetch(self, part: Entry, report: Report) -> None:
        from .download import download

        folder = self.checkpoint(part)
        if is_sealed(folder) and not damaged(folder, thorough=True):
            return
        if not part.repository:
            raise ModelError("The copy of {name} is damaged. Import it again.", name=part.id)
        for path in [*damaged(folder, thorough=True), folder / "seal.json"]:
            path.unlink(missing_ok=True)
        total = part.megabytes * 10**6
        download(
            part, folder, self.mirror, lambda n: report(Progress(part.id, "download", n, total))
        )
        seal(folder)

    def _compiled(self, entry: Entry, precision: str) -> Path:
        if precision not in PRECISIONS:
            raise InputError("The precision must be one of: {names}.", names=", ".join(PRECISIONS))
        key = f"{precision}-{BUILDER}"
        if entry.bridge:  # a release may bring a new bridge; a part of the file tells them apart
            with files("crossglass.models").joinpath(entry.bridge).open("rb") as file:
                key += f"-{zlib.crc32(file.read(1 << 18)):08x}"
        return Path("compiled", entry.id, key)

    def _build(self, entry: Entry, precision: str, report: Report, *, check: bool) -> Path:
        from .trial import build

        folder = self.folder / self._compiled(entry, precision)
        if folder.exists() and not damaged(folder, thorough=True):
            return folder
        checkpoints = [self.checkpoint(part) for part in entry.checkpoints]
        if any(damaged(checkpoint) for checkpoint in checkpoints):
            raise _damage(entry)
        with _replacing(folder) as draft:
            build(
                entry, checkpoints, draft, precision, lambda s: report(Progress(entry.id, s)), check
            )
        return folder

    def _refit(self, entry: Entry, given: Path, folder: Path, report: Report) -> Path:
        """Complete a model that was compiled on another processor, as an installer's was."""
        if not folder.exists() or lacks_rows(folder):  # another process may have done it by now
            with _replacing(folder) as draft:
                for path in filter(Path.is_file, given.rglob("*")):  # without their permissions
                    (copy := draft / path.relative_to(given)).parent.mkdir(
                        parents=True, exist_ok=True
                    )
                    shutil.copyfile(path, copy)
                write_rows(draft, lambda: report(Progress(entry.id, "compile")))
        return folder


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """A draft which, once it is whole, takes the place of all compiled folders of its precision."""
    draft = folder.with_name("draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        yield draft
        seal(draft)
        for outdated in folder.parent.glob(folder.name.partition("-")[0] + "-*"):
            shutil.rmtree(outdated, ignore_errors=True)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _damage(entry: Entry) -> ModelError:
    error = NotInstalledError(
        "The files of {name} are damaged. `crossglass models install {name}` repairs them.",
        name=entry.id,
    )
    error.models = [entry.id]
    return error
