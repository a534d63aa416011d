"""Reading the patient, the eye and the date from a photo's path."""

import datetime
import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePath

from cupdisc.core.acquisition import Eye
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import printable, stem_of

_SIDES: dict[str, Eye] = {
    **dict.fromkeys(("right", "derecho", "od", "re", "r"), "right"),
    **dict.fromkeys(("left", "izquierdo", "os", "oi", "le", "l"), "left"),
}
_PARTS = {
    "{patient}": "(?P<patient>[^/]+?)",
    # A word such as "retina" starts with no side, and "Carl" ends with none. "annaOD" and "RET02L" do.
    "{eye}": f"(?-i:(?<![^\\W\\d_])|(?<=[a-z])(?=[A-Z]))(?P<eye>{'|'.join(_SIDES)})(?-i:(?![a-z]))",
    "{date}": r"(?P<date>(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d)",
    "*": "[^/]*?",
}
_MOST_STARS = 4  # each more multiplies the time that a name takes to be found unfit


@dataclass(frozen=True)
class Subject:
    """What a pattern has read from a path. `date` is as 2026-01-31."""

    pattern: str
    patient: str = ""
    eye: Eye | None = None
    date: str = ""


class NamePattern:
    """As `{patient}_{eye}_*`. It must fit the end of a path from a `/` on, with or without the extension."""

    def __init__(self, text: str) -> None:
        self.text = printable(text)
        pieces = re.split(r"(\{[^{}]*\}|\*)", re.sub(r"\*+", "*", _plain(text.replace("\\", "/"))).strip("/"))
        fields = [piece for piece in pieces[1::2] if piece != "*"]
        if not fields or len(set(fields)) < len(fields) or not set(fields) <= set(_PARTS):
            raise CupdiscError(
                f"the pattern {self.text} must have one or more of {{patient}}, {{eye}} and {{date}}, "
                'each once, as in "{patient}_{eye}_*"'
            )
        if pieces.count("*") > _MOST_STARS:
            raise CupdiscError(f"the pattern {self.text} may have {_MOST_STARS} of * at most")
        self.fields = [field.strip("{}") for field in fields]
        self._depth = "".join(pieces).count("/") + 1
        self._expression = re.compile(
            "".join(_PARTS.get(piece) or re.escape(piece) for piece in pieces), re.I
        )

    def read(self, photo: PurePath) -> Subject | None:
        """None where the path does not fit."""
        end = _plain("/".join(photo.parts[-self._depth :]))
        if not (match := self._expression.fullmatch(stem_of(end)) or self._expression.fullmatch(end)):
            return None
        found = match.groupdict()
        try:
            date = _iso_date(found["date"]) if "date" in found else ""
        except ValueError:
            return None
        eye = _SIDES.get(found.get("eye", "").casefold())
        return Subject(self.text, found.get("patient", "").strip(), eye, date)


def patient_key(patient: str) -> str:
    """Equal for all ways of typing one patient's name."""
    return _plain(patient).strip().casefold()


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", printable(text))


def _iso_date(text: str) -> str:
    return datetime.datetime.strptime(re.sub(r"\D", "", text), "%Y%m%d").date().isoformat()
