"""Offline translation that shows its work.

>>> Translator("t5-small").translate("Good morning.", source="en", target="de").text
'Guten Morgen.'
"""

from .checkpoints.library import Library
from .decoding.settings import Decoding
from .errors import CrossglassError, NotInstalledError
from .job import Job
from .languages import Pair
from .records import Segment, Sentence, Translation
from .text.glossary import Glossary, Term
from .translator import Translator

__all__ = [
    "CrossglassError",
    "Decoding",
    "Glossary",
    "Job",
    "Library",
    "NotInstalledError",
    "Pair",
    "Segment",
    "Sentence",
    "Term",
    "Translation",
    "Translator",
]
