import io
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from os import PathLike
from typing import (
    Any,
    Literal,
    SupportsFloat,
    SupportsIndex,
    TypeAlias,
    TypedDict,
    final,
    overload,
    type_check_only,
)
from uuid import UUID

from typing_extensions import Required, Self, Unpack

from ._judge import Case

__all__ = [
    "Attempt",
    "Change",
    "Comparison",
    "Content",
    "Correction",
    "Details",
    "Entries",
    "Entry",
    "Environments",
    "Experiment",
    "Groups",
    "History",
    "ImportReport",
    "Ledger",
    "Power",
    "Review",
    "Room",
    "RunReport",
    "Scorebook",
    "Scorecard",
    "SearchResult",
    "Summary",
    "Table",
    "Transcript",
    "Verification",
    "Viewer",
    "__version__",
    "main",
    "open",
]

__version__: str

_Id: TypeAlias = str | UUID
_Path: TypeAlias = str | PathLike[str]
_Columns: TypeAlias = str | Iterable[str] | None
_Json: TypeAlias = dict[str, Any]

@type_check_only
class _AttemptLimits(TypedDict, total=False):
    max_bytes: int
    max_checks: int
    max_evidence_runs: int
    max_evidence_messages: int

@type_check_only
class _ScorecardLimits(TypedDict, total=False):
    max_bytes: int
    max_candidates: int
    max_environments: int
    max_repetitions: int
    max_cells: int

@type_check_only
class _ScorebookLimits(_ScorecardLimits, total=False):
    max_list_bytes: int
    max_scorecards: int
    max_book_candidates: int
    max_models: int
    max_total_bytes: int

@type_check_only
class _Marks(TypedDict, total=False):
    decided_by: str | None
    assessment: str | None
    lower_is_better: bool

@type_check_only
class _Cell(_Marks):
    candidate: str
    environment: str
    repetition: int
    attempt: str | None
    passed: bool | None
    reward: float | None
    fault: str | None
    cost_usd: float | None
    input_tokens: int | None
    output_tokens: int | None
    cache_read_tokens: int | None
    cache_write_tokens: int | None
    reasoning_tokens: int | None

@type_check_only
class _ToolCall(TypedDict):
    id: str
    name: str
    arguments: str

@type_check_only
class _ToolResult(TypedDict):
    call: str
    text: str
    failed: bool

@type_check_only
class _Message(TypedDict):
    role: str
    text: str
    reasoning: str
    tool_calls: list[_ToolCall]
    tool_results: list[_ToolResult]

@type_check_only
class _Attachment(TypedDict):
    name: str
    id: str
    size: int

@type_check_only
class _Fields(TypedDict, total=False):
    candidate: Required[str]
    environment: Required[str | SupportsIndex]
    reward: SupportsFloat | None
    passed: SupportsFloat | None
    pass_at: SupportsFloat | None
    lower_is_better: bool | None
    fault: str | None
    ending: str | None
    error: str | BaseException | None
    checks: Mapping[str, SupportsFloat | None] | None
    scores: Mapping[str, SupportsFloat | None] | None
    messages: Sequence[object] | None
    attachments: Mapping[str, bytes | bytearray | memoryview | str | PathLike[str] | None] | None
    metadata: object
    config: object
    benchmark: str | None
    repetition: SupportsIndex | None
    started: datetime | float | None
    duration: timedelta | float | None
    model: str | None
    cost_usd: SupportsFloat | None
    input_tokens: SupportsIndex | None
    output_tokens: SupportsIndex | None
    cache_read_tokens: SupportsIndex | None
    cache_write_tokens: SupportsIndex | None
    reasoning_tokens: SupportsIndex | None
    usage: Mapping[str, Mapping[str, SupportsFloat | None]] | None

def main() -> int: ...
def open(location: _Path | None = None, artifacts: _Path | None = None) -> Ledger: ...

@final
class Ledger:
    def room(self, name: str = "default") -> Room: ...
    def rooms(self) -> list[str]: ...
    def take_over(self, *, discard_others: bool = False) -> bool: ...
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class Room:
    @property
    def name(self) -> str: ...
    def scorebook_bounded(
        self, reference: _Id, *, raw: bool = False, **limits: Unpack[_ScorebookLimits]
    ) -> Scorebook | None: ...
    def scorecard_bounded(self, id: _Id, **limits: Unpack[_ScorecardLimits]) -> Scorecard | None: ...
    def attempt_bounded(self, id: _Id, **limits: Unpack[_AttemptLimits]) -> Attempt | None: ...
    def scorebook(self, reference: _Id, *, raw: bool = False) -> Scorebook | None: ...
    def scorecard(self, id: _Id) -> Scorecard | None: ...
    def attempt(self, id: _Id) -> Attempt | None: ...
    def find_attempt(self, prefix: _Id) -> str | None: ...
    def transcript(self, attempt: Attempt) -> Transcript: ...
    def attachment(self, attempt: Attempt, name: str) -> io.BufferedReader: ...
    def content(self, id: _Id, *, unbounded: bool = False) -> io.BufferedReader | None: ...
    def experiments(self) -> list[_Json]: ...
    def experiment(self, name: str, prices: _Path | None = None, label: str | None = None) -> Experiment: ...
    def view(
        self,
        reference: _Id | None = None,
        *,
        port: int = 0,
        open: bool = True,
        read_only: bool = False,
        author: str | None = None,
    ) -> Viewer: ...
    def history(
        self, name: str, *, raw: bool = False, **limits: Unpack[_ScorebookLimits]
    ) -> History | None: ...
    def import_results(
        self,
        paths: _Path | Iterable[_Path],
        *,
        name: str | None = None,
        fresh: bool = False,
        replace: bool = False,
        append: bool = False,
        repetitions: int | None = None,
        scorer: str | dict[str, str] | None = None,
        prices: _Path | None = None,
        scores_only: bool = False,
        restore_purged: bool = False,
        skip_unreadable: bool = False,
        columns: dict[str, str] | None = None,
        candidate: str | None = None,
        candidate_per_folder: bool = False,
        benchmark: str | None = None,
        pass_at: float | None = None,
        lower_is_better: bool = False,
        dry_run: bool = False,
        label: str | None = None,
    ) -> ImportReport: ...
    @overload
    def run(
        self,
        file: _Path,
        *,
        jobs: int | None = None,
        redo: list[str] | None = None,
        budget: float | None = None,
        prices: _Path | None = None,
        shard: str | None = None,
        keep_worlds: bool = False,
        worlds: _Path | None = None,
        require_confinement: bool = False,
        label: str | None = None,
        check: Literal[False] = False,
    ) -> RunReport: ...
    @overload
    def run(
        self,
        file: _Path,
        *,
        jobs: int | None = None,
        worlds: _Path | None = None,
        require_confinement: bool = False,
        check: Literal[True],
    ) -> _Json: ...
    def verify(
        self,
        reference: _Id | None = None,
        *,
        signers: _Path | None = None,
        identity: str | None = None,
        at: str | None = None,
        unbounded: bool = False,
    ) -> Verification: ...
    def sign(
        self, reference: _Id, key: _Path, *, passphrase: str | None = None, unbounded: bool = False
    ) -> _Json: ...
    def signatures(
        self, reference: _Id, *, export: _Path | None = None, unbounded: bool = False
    ) -> list[_Json]: ...
    def copy(
        self,
        reference: _Id,
        to: Room,
        *,
        name: str | None = None,
        merge: bool = False,
        replace: bool = False,
        scores_only: bool = False,
        restore_purged: bool = False,
        unbounded: bool = False,
        allow: str | Sequence[str] | None = None,
        candidate: str | None = None,
        author: str | None = None,
        rules: _Path | None = None,
        dry_run: bool = False,
    ) -> _Json: ...
    def purge(self, id: _Id, *, shared: bool = False, unbounded: bool = False) -> _Json: ...
    def shared_evidence(self, id: _Id, *, unbounded: bool = False) -> _Json: ...
    def gc(self, *, dry_run: bool = False, unbounded: bool = False) -> _Json: ...

@final
class Experiment:
    @property
    def name(self) -> str: ...
    @property
    def review(self) -> Review: ...
    def record(self, **fields: Unpack[_Fields]) -> str: ...
    def record_many(self, rows: Iterable[Mapping[Any, Any]]) -> list[str]: ...
    def recorded(self, *, benchmark: str | None = None) -> dict[tuple[str, str], int]: ...
    def publish(self, *, label: str | None = None) -> str | None: ...
    def versions(self) -> list[_Json]: ...
    def restore(self, reference: _Id, *, unbounded: bool = False) -> str: ...
    def remove(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
    def __setstate__(self, _state: object) -> None: ...

_Names: TypeAlias = str | int | Iterable[str | int]
_Only: TypeAlias = Literal["passed", "failed", "faulted"]
_Value: TypeAlias = str | float | bool | None
_Where: TypeAlias = str | Iterable[str] | dict[str, _Value | Iterable[_Value]]

@type_check_only
class _Filter(TypedDict, total=False):
    attempt: _Id | Iterable[_Id] | None
    candidate: _Names | None
    environment: _Names | None
    only: _Only | Iterable[_Only] | None
    where: _Where | None

@type_check_only
class _Assessing(TypedDict, total=False):
    author: str | None
    dry_run: bool
    unbounded: bool

@type_check_only
class _OfNames(_Assessing, total=False):
    candidate: _Names
    environment: _Names

@type_check_only
class _OfCells(_OfNames, total=False):
    only: _Only | Iterable[_Only]
    where: _Where
    cites: Sequence[int]

@type_check_only
class _OfAny(_OfCells, total=False):
    attempt: _Id | Iterable[_Id]

@type_check_only
class _Judging(TypedDict, total=False):
    attempt: _Id | Iterable[_Id]
    candidate: _Names
    environment: _Names
    only: _Only | Iterable[_Only]
    where: _Where
    all_faults: bool
    blind: bool
    budget: float | None
    dry_run: bool
    env: Sequence[str]
    inputs: Sequence[str | PathLike[str]]
    jobs: SupportsIndex | None
    prices: str | PathLike[str] | None
    redo: bool
    timeout: float | str
    unbounded: bool
    version: str | None
    worlds: str | PathLike[str] | None
    writable: Sequence[str | PathLike[str]]

@final
class Review:
    def overrule(
        self,
        attempt: _Id | Iterable[_Id] | None = None,
        *,
        reason: str,
        passed: bool | None = None,
        reward: float | None = None,
        fault: str | None = None,
        **options: Unpack[_OfCells],
    ) -> Correction: ...
    def exclude(self, *, reason: str, **options: Unpack[_OfAny]) -> Correction: ...
    def rename(self, *, to: str, reason: str, **options: Unpack[_OfNames]) -> Correction: ...
    def tag(self, tags: dict[str, Any], *, reason: str = "", **options: Unpack[_OfAny]) -> Correction: ...
    def score(
        self,
        name: str,
        value: float | None = None,
        *,
        passed: bool | None = None,
        reason: str = "",
        **options: Unpack[_OfAny],
    ) -> Correction: ...
    def judge(
        self, score: str, judge: str | Callable[[Case], object], **options: Unpack[_Judging]
    ) -> _Json: ...
    def adopt(
        self,
        score: str,
        *,
        reason: str,
        pass_at: float | None = None,
        lower_is_better: bool = False,
        **options: Unpack[_OfAny],
    ) -> Correction: ...
    def retract(
        self, assessment: _Id | Iterable[_Id], *, reason: str, **options: Unpack[_Assessing]
    ) -> Correction: ...
    def apply(
        self,
        table: str | PathLike[str] | Iterable[Mapping[Any, Any]],
        *,
        reason: str = "",
        author: str | None = None,
        dry_run: bool = False,
        unbounded: bool = False,
    ) -> Correction: ...
    def log(self, **limits: Unpack[_ScorebookLimits]) -> list[_Json]: ...

@final
class Correction:
    @property
    def id(self) -> str | None: ...
    @property
    def assessments(self) -> list[_Json]: ...
    @property
    def moved(self) -> list[_Json]: ...
    def summary(self) -> Summary: ...
    def to_dict(self) -> _Json: ...

@final
class Scorebook:
    @property
    def id(self) -> str: ...
    @property
    def scorecards(self) -> list[str]: ...
    def slice(self, **filter: Unpack[_Filter]) -> Scorebook: ...
    def summary(self, **filter: Unpack[_Filter]) -> Summary: ...
    def groups(self, by: str, **filter: Unpack[_Filter]) -> Groups: ...
    def environments(
        self, *, disagree: Sequence[str] | None = None, **filter: Unpack[_Filter]
    ) -> Environments: ...
    def search(self, pattern: str, **options: Unpack[_SearchOptions]) -> SearchResult: ...
    def table(self, columns: _Columns = None, **filter: Unpack[_Filter]) -> Table: ...
    def attempts(
        self, *, batch_size: int = 256, columns: _Columns = None, **filter: Unpack[_Filter]
    ) -> Entries: ...
    @overload
    def cells(self, columns: None = None, **filter: Unpack[_Filter]) -> list[_Cell]: ...
    @overload
    def cells(self, columns: str | Iterable[str], **filter: Unpack[_Filter]) -> list[_Json]: ...
    def compare(self, *, baseline: str | None = None, **filter: Unpack[_Filter]) -> Comparison: ...
    def change_from(
        self,
        old: Scorebook,
        *,
        gate: bool = False,
        max_drop: float | None = None,
        candidates: list[str] | None = None,
        pair: tuple[str, str] | None = None,
    ) -> Change: ...
    def power(self, detect: float, *, candidates: list[str] | None = None) -> Power: ...
    def details(self, **limits: Unpack[_AttemptLimits]) -> Details: ...
    def check(self, rules: _Path) -> _Json: ...
    def report(self) -> str: ...
    def write_site(self, folder: _Path, *, with_evidence: bool = False) -> None: ...

_Part: TypeAlias = Literal["text", "reasoning", "tool_call", "tool_result"]

@type_check_only
class _SearchOptions(_Filter, total=False):
    fixed: bool
    ignore_case: bool
    context: int
    before: int | None
    after: int | None
    role: str | Iterable[str] | None
    part: _Part | Iterable[_Part] | None
    attachments: bool
    limit: int | None
    count: bool

@final
class SearchResult:
    @property
    def searched(self) -> int: ...
    @property
    def matching(self) -> int: ...
    @property
    def withheld(self) -> int: ...
    @property
    def matches(self) -> list[_Json]: ...
    def to_dict(self) -> _Json: ...

@final
class Table:
    @property
    def columns(self) -> list[str]: ...
    @property
    def withheld(self) -> int: ...
    def to_pandas(self) -> Any: ...
    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object: ...
    def __len__(self) -> int: ...

@final
class Entries:
    def __iter__(self) -> Self: ...
    def __next__(self) -> list[Entry]: ...

@final
class Entry:
    @property
    def cell(self) -> _Json: ...
    @property
    def attempt(self) -> Attempt: ...
    @property
    def messages(self) -> list[_Message]: ...
    @property
    def withheld(self) -> Literal["omitted", "purged"] | None: ...

@final
class Scorecard:
    @property
    def id(self) -> str: ...
    @property
    def size(self) -> int: ...
    def summary(self) -> Summary: ...

@final
class Attempt:
    @property
    def id(self) -> str: ...
    @property
    def content_id(self) -> str: ...
    @property
    def candidate(self) -> str: ...
    @property
    def environment(self) -> str: ...
    @property
    def passed(self) -> bool | None: ...
    @property
    def reward(self) -> float | None: ...
    @property
    def lower_is_better(self) -> bool: ...
    @property
    def fault(self) -> str | None: ...
    @property
    def ending(self) -> str | None: ...
    @property
    def checks(self) -> dict[str, bool]: ...
    @property
    def scores(self) -> dict[str, float]: ...
    @property
    def spend(self) -> _Json: ...
    @property
    def attachments(self) -> list[_Attachment]: ...
    def reviews(self) -> list[_Json]: ...
    def to_dict(self) -> _Json: ...

@final
class Transcript:
    def __iter__(self) -> Self: ...
    def __next__(self) -> _Message: ...

@final
class Content:
    def read(self, size: int) -> bytes: ...

@final
class Summary:
    @property
    def review(self) -> _Json | None: ...
    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str | None: ...
    @property
    def candidates(self) -> list[_Json]: ...
    @property
    def pending(self) -> int: ...
    def to_dict(self) -> _Json: ...
    def _repr_html_(self) -> str: ...

@final
class Comparison:
    @property
    def ranks(self) -> list[_Json]: ...
    @property
    def pairs(self) -> list[_Json]: ...
    def to_dict(self) -> _Json: ...

@final
class Change:
    @property
    def steps(self) -> list[_Json]: ...
    @property
    def pairs(self) -> list[_Json]: ...
    @property
    def passed(self) -> bool | None: ...
    def to_dict(self) -> _Json: ...

@final
class History:
    @property
    def versions(self) -> list[_Json]: ...
    @property
    def candidates(self) -> list[_Json]: ...
    def to_dict(self) -> _Json: ...

@final
class Details:
    def to_dict(self) -> _Json: ...

@final
class Groups:
    @property
    def summaries(self) -> dict[str | None, Summary]: ...
    def to_dict(self) -> _Json: ...

@final
class Environments:
    @property
    def rows(self) -> list[_Json]: ...
    def to_dict(self) -> _Json: ...

@final
class Power:
    @property
    def plans(self) -> list[_Json]: ...
    def to_dict(self) -> _Json: ...

@final
class Verification:
    @property
    def sound(self) -> bool: ...
    @property
    def complete(self) -> bool: ...
    @property
    def damaged(self) -> list[_Json]: ...
    @property
    def over(self) -> list[_Json]: ...
    @property
    def checked_signatures(self) -> list[_Json] | None: ...
    def to_dict(self) -> _Json: ...
    def __bool__(self) -> bool: ...

@final
class Viewer:
    @property
    def url(self) -> str: ...
    def close(self) -> None: ...
    def wait(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_exception: object) -> None: ...

@final
class ImportReport:
    @property
    def summaries(self) -> list[Summary]: ...
    def to_dict(self) -> _Json: ...
    def _repr_html_(self) -> str: ...

@final
class RunReport:
    @property
    def summary(self) -> Summary: ...
    def to_dict(self) -> _Json: ...
    def _repr_html_(self) -> str: ...
