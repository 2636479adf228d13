"""The interface's own language."""

from importlib.resources import files

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from crossglass.inference import CrossglassError, Pair
from crossglass.inference.languages import LANGUAGES, Language

CONTEXT = "Crossglass"
_BY_NAME = {language.name: language for language in LANGUAGES.values()}


def tr(text: str, /, **values: object) -> str:
    translated = QCoreApplication.translate(CONTEXT, text)
    return translated.format(**values) if values else translated


def use_language(choice: str) -> list[QTranslator]:
    """Install "zh" or "en", or "" for the system's. Call it before any widget is made."""
    translators: list[QTranslator] = []
    if (choice or QLocale.system().uiLanguages()[0]).startswith("zh"):
        qt = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        for path in (
            str(files("crossglass.assets") / "crossglass_zh_CN.qm"),
            f"{qt}/qtbase_zh_CN.qm",
        ):
            translators.append(QTranslator(QCoreApplication.instance()))
            translators[-1].load(path)
            QCoreApplication.installTranslator(translators[-1])
    return translators


def name_of(language: Language) -> str:
    return language.chinese if tr("English") != "English" else language.name


def pair_name(pair: Pair) -> str:
    return f"{name_of(pair.source)} → {name_of(pair.target)}"


def style_name(style: str) -> str:
    names = {
        "gpt": tr("GPT-style"),
        "t5": tr("T5-style"),
        "hybrid": tr("Hybrid"),
        "encoder": tr("Encoder-only"),
    }
    return names.get(style, style)


def size_name(megabytes: float) -> str:
    return f"{megabytes / 1000:.1f} GB" if megabytes >= 1000 else f"{megabytes:.0f} MB"


def plainly(error: BaseException) -> str:
    """An error as a sentence for the window."""
    if isinstance(error, CrossglassError):
        values = {
            key: name_of(_BY_NAME[value]) if isinstance(value, str) and value in _BY_NAME else value
            for key, value in error.values.items()
        }
        if "wish" in values:
            values["wish"] = style_name(str(values["wish"]))
        return tr(error.template).format(**values)
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return tr(
        "Something unexpected went wrong ({name}). Your text is kept.", name=type(error).__name__
    )
