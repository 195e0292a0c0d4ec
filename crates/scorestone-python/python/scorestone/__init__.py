"""A ledger for evaluations of AI agents: certified results, verified on every read.

room = scorestone.open("scorestone.db").room("default")
room.import_results("logs/", name="swe")
print(room.scorebook_bounded("swe").summary())
"""

from ._errors import (
    CorruptError,
    Error,
    InputError,
    NotFoundError,
    RefusedError,
    ResultsWarning,
    StorageError,
    UsageError,
)
from ._native import (
    Attempt,
    Change,
    Comparison,
    Correction,
    Details,
    Entries,
    Entry,
    Environments,
    Experiment,
    Groups,
    History,
    ImportReport,
    Ledger,
    Power,
    Review,
    Room,
    RunReport,
    Scorebook,
    Scorecard,
    SearchResult,
    Summary,
    Table,
    Transcript,
    Verification,
    Viewer,
    __version__,
    open,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._judge import Case
else:

    def __getattr__(name: str) -> object:
        # What a judge needs takes longer to import than all the rest.
        if name != "Case":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._judge import Case

        return Case


__all__ = [
    "Attempt",
    "Case",
    "Change",
    "Comparison",
    "Correction",
    "CorruptError",
    "Details",
    "Entries",
    "Entry",
    "Environments",
    "Error",
    "Experiment",
    "Groups",
    "History",
    "ImportReport",
    "InputError",
    "Ledger",
    "NotFoundError",
    "Power",
    "RefusedError",
    "ResultsWarning",
    "Review",
    "Room",
    "RunReport",
    "Scorebook",
    "Scorecard",
    "SearchResult",
    "StorageError",
    "Summary",
    "Table",
    "Transcript",
    "UsageError",
    "Verification",
    "Viewer",
    "__version__",
    "open",
]
