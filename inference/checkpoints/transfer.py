"""Models that do not come from the hub: a checkpoint folder, or a file from another machine."""

import json
import re
import shutil
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from ..errors import InputError, ModelError
from ..graphs.compile import VOCABULARY_FILES, family_of
from ..graphs.family import Family
from ..languages import Pair
from .catalog import STYLES, Entry, catalog
from .library import FORMAT, Library, Progress, Report, quietly
from .seal import SEAL, is_sealed, seal
from .weights import weight_files

_SETTINGS = "config.json", "generation_config.json", "tokenizer_config.json"
_WORDINGS = {
    "marian": "{text}",
    "t5": "translate {source} to {target}: {text}",
    "gpt": "Translate from {source} to {target}.\n{source}: {text}\n{target}:",
    "encoder": "{text}",
}


def import_model(
    library: Library,
    path: Path,
    report: Report = quietly,
    *,
    id_: str | None = None,
    pairs: list[str] | None = None,
    prompt: str | None = None,
    precision: str = "int8",
    check: bool = True,
) -> Entry:
    """Copy a checkpoint folder or an exported model into the library, and compile it."""
    if not path.exists():
        raise InputError("{path} does not exist.", path=path)
    if path.is_file():
        return _import_file(library, path, report, precision, check)
    entry = _describe(family_of(path), id_ or _id_from(path.resolve().name), pairs, prompt)
    named = (path / name for name in (*_SETTINGS, *VOCABULARY_FILES))
    with _adding(library, entry, report, precision, check) as place:
        for file in [*filter(Path.exists, named), *weight_files(path)]:
            report(Progress(entry.id, "compile"))
            if folder := place(0):
                shutil.copyfile(file, folder / file.name)
    return entry


def export_model(library: Library, id_: str, path: Path, report: Report = quietly) -> None:
    """One file that holds the model's checkpoints, for a machine with no network."""
    entry = library.entry(id_)
    folders = [library.checkpoint(part) for part in entry.checkpoints]
    if entry not in library.installed() or not all(map(is_sealed, folders)):
        raise library.missing([entry])
    draft = path.with_name(f"{path.name}.part")
    try:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr("model.json", json.dumps({"format": FORMAT, "entry": asdict(entry)}))
            for n, folder in enumerate(folders):
                for file in sorted(set(folder.iterdir()) - {folder / SEAL}):
                    report(Progress(id_, "compile"))
                    archive.write(file, f"{n}/{file.name}")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _import_file(
    library: Library, path: Path, report: Report, precision: str, check: bool
) -> Entry:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                raise ValueError("its contents are compressed")
            facts = json.loads(archive.read("model.json"))["entry"]
            own = facts | {"repository": "", "parents": [], "bridge": ""}
            entry = catalog().get(facts["id"]) or Entry(**own)
            with _adding(library, entry, report, precision, check) as place:
                for member in archive.namelist():
                    found = re.fullmatch(r"([01])/(\w[\w.-]*)", member)
                    if found and (folder := place(int(found[1]))):
                        report(Progress(entry.id, "compile"))
                        with archive.open(member) as data, (folder / found[2]).open("wb") as out:
                            shutil.copyfileobj(data, out)
    except InputError:
        raise
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError) as error:
        raise ModelError(
            "{path} is not an intact exported model: {cause}", path=path, cause=error
        ) from error
    return entry


@contextmanager
def _adding(
    library: Library, entry: Entry, report: Report, precision: str, check: bool
) -> Iterator[Callable[[int], Path | None]]:
    """Gives the folder to fill for each checkpoint that is lacking. A failure leaves nothing."""
    if not re.fullmatch(r"\w[\w.-]{0,79}", entry.id) or entry.id in STYLES:
        raise InputError("{name!r} cannot be a model's id. Choose another.", name=entry.id)
    with library.locked(entry.id, report):
        if entry.id not in catalog() and entry in library.installed():
            raise ModelError(
                "{name} is already installed. Remove it, or choose another id.", name=entry.id
            )
        folders = [library.checkpoint(part) for part in entry.checkpoints]
        lacking = [folder for folder in folders if not is_sealed(folder)]
        try:
            for folder in lacking:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
            yield lambda n: folders[n] if folders[n] in lacking else None
            for folder in lacking:
                seal(folder)
            library.register(entry, precision, report, check=check)
        except BaseException:
            for folder in lacking:
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _id_from(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name.lower()).strip("-.")


def _describe(family: Family, id_: str, pairs: list[str] | None, prompt: str | None) -> Entry:
    if id_ in catalog():  # the user has fetched a listed model by other means
        listed = catalog()[id_]
        if listed.style != family.style:
            raise InputError("{name!r} cannot be a model's id. Choose another.", name=id_)
        return listed
    if not pairs and family.style != "encoder":
        raise InputError("Say which pair {name} translates, such as zh-en.", name=id_)
    if prompt is not None and prompt.count("{text}") != 1:
        raise InputError("A prompt must hold {{text}} once.")
    wording = prompt or _WORDINGS.get(family.config["model_type"]) or _WORDINGS[family.style]
    return Entry(
        id=id_,
        name=id_,
        style=family.style,
        licence="?",
        trained_for="Imported by you",
        merit=1,
        pairs=[str(Pair.parse(pair)) for pair in pairs or []],
        encoder=None if family.style == "gpt" else wording,
        decoder=wording if family.style == "gpt" else None,
    )
