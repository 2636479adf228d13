"""From a file's bytes to text."""

from ..errors import InputError
from ..languages import Language

_USUAL = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
_LEGACY = {"zh_Hant": "cp950", "ja": "cp932", "ko": "cp949", "th": "cp874"}
_LEGACY |= dict.fromkeys(["cs", "hr", "hu", "pl", "ro", "sk", "sq"], "cp1250")
_LEGACY |= dict.fromkeys(["bg", "mk", "ru", "uk"], "cp1251") | {"el": "cp1253", "tr": "cp1254"}
_LEGACY |= dict.fromkeys(["ar", "fa", "ur"], "cp1256") | {"he": "cp1255", "vi": "cp1258"}
_LEGACY |= dict.fromkeys(["et", "lt", "lv"], "cp1257")


def decode(data: bytes, name: str, encoding: str | None, *languages: Language) -> tuple[str, str]:
    """The text, and the encoding it was read in. Each language adds its own old encoding."""
    if encoding is None and data:
        from chardet import detect

        legacy = [_LEGACY[each.code] for each in languages if each.code in _LEGACY]
        encoding = detect(data, include_encodings=_USUAL + legacy, max_bytes=len(data))["encoding"]
        if encoding is None:
            raise InputError("{name} is not a text file.", name=name)
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise InputError("There is no encoding {encoding!r}.", encoding=encoding) from None
    except UnicodeError:
        raise InputError("{name} is not valid {encoding}.", name=name, encoding=encoding) from None
    if "\0" in text:
        raise InputError("{name} is not a text file.", name=name)
    return text.removeprefix("\ufeff"), (encoding or "utf-8").lower().replace("ascii", "utf-8")
