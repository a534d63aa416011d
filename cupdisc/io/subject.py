"""Whose eye a photo shows, and when."""

import datetime
import re
import unicodedata

from msgspec import Struct

from cupdisc.core.acquisition import Eye
from cupdisc.core.paths import printable

SIDES: dict[str, Eye] = {
    **dict.fromkeys(("right", "derecho", "od", "re", "r"), "right"),
    **dict.fromkeys(("left", "izquierdo", "os", "oi", "le", "l"), "left"),
}


class Subject(Struct, omit_defaults=True, frozen=True, gc=False):
    """
    Attributes:
        origin: the pattern that read it from a path, or a digest of its row in a sheet.
        date: as 2026-01-31.
        pixel_size, axial_length: in millimetres.
    """

    origin: str = ""
    patient: str = ""
    eye: Eye | None = None
    date: str = ""
    pixel_size: float | None = None
    axial_length: float | None = None

    def over(self, other: "Subject") -> "Subject":
        """With what the other says where this says nothing."""
        return Subject(*(getattr(self, name) or getattr(other, name) for name in self.__struct_fields__))


def patient_key(patient: str) -> str:
    """Equal for all ways of typing one patient's name."""
    return " ".join(plain_text(patient).split()).casefold()


def plain_text(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def iso_date(text: str) -> str:
    """From eight digits, the year first, with anything between them."""
    digits = re.sub(r"\D", "", text)
    return datetime.date(int(digits[:4]), int(digits[4:6]), int(digits[6:])).isoformat()
