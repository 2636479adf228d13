"""Which model, or which two by way of English, should translate a pair."""

from ..errors import ModelError
from ..languages import LANGUAGES, Pair
from .catalog import MODEST, STARTER, STYLES, Entry
from .library import Library

Route = list[tuple[Entry, Pair]]


def capable(
    library: Library, pair: Pair, wish: str | None = None, avoid: frozenset[str] = frozenset()
) -> list[Entry]:
    """The models for a pair, in the order to take them. `wish` is an id or a style, and
    `avoid` holds those that the hub has refused.

    Installed ones come first, by merit. Of the rest, a modest download goes before a large one,
    and a new user's first download is the small starter.
    """
    installed = set(library.installed())

    def order(entry: Entry) -> tuple[bool, bool, int, int]:
        absent = entry not in installed
        large = max(library.megabytes_needed([entry]) - MODEST, 0) if absent else 0
        return absent, bool(installed) or entry.id != STARTER, large, -entry.merit

    able = (entry for entry in library.entries() if str(pair) in entry.pairs)
    able = (entry for entry in able if entry in installed or entry.id not in avoid)
    return sorted((entry for entry in able if wish in (None, entry.id, entry.style)), key=order)


def route(
    library: Library, pair: Pair, wish: str | None = None, avoid: frozenset[str] = frozenset()
) -> Route:
    """The best way to translate `pair`, whether or not its models are installed."""
    if wish is not None and wish not in STYLES:
        library.entry(wish)
    english = LANGUAGES["en"]
    pivot = [Pair(pair.source, english), Pair(english, pair.target)]
    for legs in [pair], pivot:
        found = [capable(library, leg, wish, avoid) for leg in legs]
        if all(found):
            return [(entries[0], leg) for entries, leg in zip(found, legs, strict=True)]
    names = {"wish": wish, "source": pair.source.name, "target": pair.target.name}
    if others := [entry.id for entry in capable(library, pair, None, avoid)]:
        raise ModelError(
            "{wish} cannot translate {source} to {target}. These can: {others}.",
            others=", ".join(others),
            **names,
        )
    if wish is not None:
        raise ModelError(
            "{wish} cannot translate {source} to {target}. These can, by way of English: {others}.",
            others=" + ".join(entry.id for entry, _ in route(library, pair, None, avoid)),
            **names,
        )
    raise ModelError("No model translates {source} to {target}.", **names)
