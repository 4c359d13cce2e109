"""Compares names as file systems and course systems respell them."""

import re
import unicodedata


def words(text: str) -> list[str]:
    """Its runs of letters and digits, without case or accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", plain.casefold())


def squashed(text: str) -> str:
    """"Student-1" and "student 1" both give "student1"."""
    return "".join(words(text))
