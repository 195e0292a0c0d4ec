"""The exceptions. Each class is one of the command's kinds of failure."""


class Error(Exception):
    """The base of Scorestone's exceptions.

    `tag` and `detail` are fixed words for programs, such as "over" and "max_cells".
    """

    def __init__(self, message: str, tag: str = "", detail: str | None = None) -> None:
        super().__init__(message)
        self.tag = tag
        self.detail = detail


class UsageError(Error, ValueError):
    """A limit, an id, a name or another argument is not valid."""


class InputError(Error, ValueError):
    """Results cannot be read or recorded, or they contradict what is stored."""


class NotFoundError(Error, LookupError):
    """What was to be verified, copied or changed is not there."""


class RefusedError(Error):
    """A record is over a limit, the store lacks a capability, or the evidence is withheld."""


class CorruptError(Error):
    """What is stored is not what was certified."""


class StorageError(Error):
    """The ledger cannot be opened, read or written."""


class ResultsWarning(UserWarning):
    """An import or a run went on past something that needs a look."""
