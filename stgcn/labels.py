"""How labels are spelt and compared."""

import re
import unicodedata

UNKNOWN = "unknown"
"""The answer when no class fits."""

_SPACING = re.compile(r"[\s_]+")
_HYPHEN_BETWEEN_WORDS = re.compile(r"(?<=\w)-(?=[^\W\d])")  # before a digit it may be a minus sign


def label_key(label: str) -> str:
    """Labels that differ only in case, spacing or how accents are encoded have the same key, and are one label."""
    key = unicodedata.normalize("NFC", label).casefold()
    key = _HYPHEN_BETWEEN_WORDS.sub(" ", key)
    return _SPACING.sub(" ", key).strip()
