"""Errors whose messages are written for the user."""


class CupdiscError(Exception):
    """A call that cannot be carried out: a missing folder, a bad mask, an unknown model."""


class PhotoError(CupdiscError):
    """One photo cannot be measured. A batch records the reason and goes on."""


class NoDiscError(PhotoError):
    """A picture that was read shows no disc, so trying it again would change nothing."""


class DiskFullError(CupdiscError):
    """Nothing was lost, and the same call can succeed later."""


def user_error_in(error: BaseException | None) -> CupdiscError | OSError | None:
    """The error for the user to mend, among an error and its causes. MONAI buries it under several others."""
    while error is not None and not isinstance(error, CupdiscError | OSError):
        error = error.__cause__
    return error
