"""Reading the patient, the eye and the date from a photo's path."""

import re
from pathlib import PurePath

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import printable, stem_of
from cupdisc.io.subject import SIDES, Subject, iso_date, plain_text

_PARTS = {
    "{patient}": "(?P<patient>[^/]+?)",
    # A word such as "retina" starts with no side, and "Carl" ends with none. "annaOD" and "RET02L" do.
    "{eye}": f"(?-i:(?<![^\\W\\d_])|(?<=[a-z])(?=[A-Z]))(?P<eye>{'|'.join(SIDES)})(?-i:(?![a-z]))",
    "{date}": r"(?P<date>(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d)",
    "*": "[^/]*?",
}
_MOST_STARS = 4  # each more multiplies the time that a name takes to be found unfit


class NamePattern:
    """As `{patient}_{eye}_*`. It must fit the end of a path from a `/` on, with or without the extension."""

    def __init__(self, text: str) -> None:
        self.text = printable(text)
        pieces = re.split(
            r"(\{[^{}]*\}|\*)", re.sub(r"\*+", "*", plain_text(text.replace("\\", "/"))).strip("/")
        )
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
        end = plain_text("/".join(photo.parts[-self._depth :]))
        if not (match := self._expression.fullmatch(stem_of(end)) or self._expression.fullmatch(end)):
            return None
        found = match.groupdict()
        try:
            date = iso_date(found["date"]) if "date" in found else ""
        except ValueError:
            return None
        eye = SIDES.get(found.get("eye", "").casefold())
        return Subject(self.text, found.get("patient", "").strip(), eye, date)
