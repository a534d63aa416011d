"""What the page sends of a person's work."""

from typing import Annotated

from msgspec import Meta, Struct

from cupdisc.core.acquisition import Eye
from cupdisc.core.errors import CupdiscError
from cupdisc.study.records import Verdict

Coordinate = Annotated[float, Meta(ge=-1e5, le=1e5)]
Curve = Annotated[list[tuple[Coordinate, Coordinate]], Meta(max_length=200_000)]
Text = Annotated[str, Meta(max_length=2000)]


class Change(Struct, forbid_unknown_fields=True):
    """All that is to hold for a photo from now on.

    Attributes:
        content: of the photo that the page showed.
        after: the token of the review that the page showed.
        verdict: outlines that a person drew make an `accepted` photo `corrected`.
        drawing: the name of outlines that the server has given. Otherwise `disc` and `cup` are new ones.
    """

    id: str
    content: str = ""
    token: Text = ""
    after: str = ""
    grader: Text = ""
    verdict: Verdict = ""
    reason: Text = ""
    note: Text = ""
    eye: Eye | None = None
    fovea: tuple[Coordinate, Coordinate] | None = None
    no_fovea: bool = False
    no_cup: bool = False
    drawing: str | None = None
    disc: Curve | None = None
    cup: Curve | None = None


class Point(Struct):
    id: str
    x: Coordinate
    y: Coordinate


class MissingPhotoError(CupdiscError):
    """A row's photo has moved, or is out of reach."""


class ConflictError(CupdiscError):
    """A change cannot be stored, and sending it again would not help."""
