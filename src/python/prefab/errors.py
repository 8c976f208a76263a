"""The library's statuses as exceptions, and its warnings as Python's."""
import warnings

_Problem = tuple[str, str, str, int, int]


class Error(Exception):
    """A call has failed, and changed nothing. `status` is the C library's name for the cause."""

    status = "invalid_argument"
    file = ""
    line = 0
    column = 0


class ArgumentError(Error, ValueError):
    """Also for an ambiguous path, a cycle, and something that exists already."""


class BusyError(Error):
    """A hook may not do this."""

    status = "busy"


class FileError(Error, OSError):
    status = "io_failure"


class FormatError(Error, ValueError):
    """A file is damaged, of another kind, or of a newer version."""

    status = "malformed"


class LimitError(Error):
    status = "limit_exceeded"


class NotFoundError(Error, LookupError):
    status = "not_found"


class StaleError(Error):
    """The object has been destroyed, or the world, store or snapshot is closed."""

    status = "stale_handle"


class WrongTypeError(Error, TypeError):
    """Also for a number that its field cannot hold."""

    status = "wrong_type"


class DataWarning(UserWarning):
    """Something in a file or a save was passed over or changed."""


_CLASSES: dict[str, type[Error]] = {
    "newer_version": FormatError,
    **{each.status: each for each in Error.__subclasses__()},
}


def _text(problem: _Problem) -> str:
    _, message, *place = problem
    return ": ".join(filter(None, [":".join(str(part) for part in place if part), message]))


def _raise(problem: _Problem) -> None:
    if problem[0] == "out_of_memory":
        raise MemoryError(_text(problem))
    error = _CLASSES.get(problem[0], ArgumentError)(_text(problem))
    error.status, _, error.file, error.line, error.column = problem
    raise error


def _warn(problems: list[_Problem]) -> None:
    for problem in problems:
        warnings.warn(_text(problem), DataWarning, stacklevel=3)
