"""Errors whose messages are written for the user."""

NO_MEMORY = "there was not enough memory for this photo; the same command tries it again"


class CupdiscError(Exception):
    """A call that cannot be carried out: a missing folder, a bad mask, an unknown model."""


class PhotoError(CupdiscError):
    """One photo cannot be measured. A batch records the reason and goes on."""


class NoDiscError(PhotoError):
    """A picture that was read shows no disc, so trying it again would change nothing."""


class DiskFullError(CupdiscError):
    """Nothing was lost, and the same call can succeed later."""


def is_out_of_memory(error: Exception) -> bool:
    """OpenCV, Pillow, ITK and ONNX Runtime each say so in words of their own."""
    words = ("insufficient memory", "out of memory", "failed to allocate", "cannot allocate", "bad_alloc")
    return isinstance(error, MemoryError) or any(each in str(error).lower() for each in words)


def user_error_in(error: BaseException | None) -> CupdiscError | OSError | None:
    """The error for the user to mend, among an error and its causes. MONAI buries it under several others."""
    while error is not None and not isinstance(error, CupdiscError | OSError):
        error = error.__cause__
    return error
