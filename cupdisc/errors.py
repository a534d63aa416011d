"""Errors whose messages are written for the user."""


class CupdiscError(Exception):
    """A call that cannot be carried out: a missing folder, a bad mask, an unknown model."""


class PhotoError(CupdiscError):
    """One photo cannot be measured. A batch records the reason and goes on."""
