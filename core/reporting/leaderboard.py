"""A leaderboard and the records behind it, as plain data that goes to and from JSON."""

import json
import lzma
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

import resources
from core.reporting.appendix import Appendix
from core.reporting.claim_rows import ClaimRow
from core.study.display import RankedResult
from core.study.ledger import Cost
from core.study.protocol import Protocol
from core.study.results import Explanation, Score
from core.study.truth import Truth
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike, is_folder
from core.support.plain import MALFORMED, from_plain, json_lines, read_json

Interval = tuple[float, float]
"""The middle 95% of a bootstrap over games, and over the states of each."""

FORMAT = 1
BOARD_FILE, RECORDS_FILE = "leaderboard.json", "records.json"
SHIPPED_RECORDS = ".records.json.xz"
SHIPPED = Path(resources.__file__).with_name("leaderboards")
_OPTIONAL = {"horizon", "like_md5", "claim", "families", "value", "marks", "claims", "command"}
_OPTIONAL |= {"against", "differences", "settings", "appendix"}
_GRAPH_NODES = 20
_ENOUGH_STATES = 10


@dataclass(frozen=True)
class Origin:
    """Where a task came from. With the protocol, `workbench.batch.sources.rebuild_task` makes it again."""

    game: str
    rom_md5: str
    episode: int = 0
    """Which of the game's seeded states, or of the session's states."""
    session: str = ""
    """The session's path; empty for a state that the protocol picked."""
    index: int = 0
    """Which of the state's tasks."""
    regime: str = ""
    output: str = ""
    """In words."""
    horizon: int | None = None
    """A session's task keeps its own; None where it is the protocol's."""
    like_md5: str = ""
    """Of the known game that its ROM was run like, if that is another."""
    claim: str = ""
    """Under "claims": the question that was asked. `index` is then which of the state's problems."""
    families: tuple[str, ...] = ()
    """Under "claims": the families of tasks that it belongs to."""
    settings: str = ""
    """Those that were chosen for its ROM, as keywords: `mode=4, difficulty=1`."""

    @property
    def state(self) -> tuple[str, str, int]:
        return self.rom_md5, self.session, self.episode


@dataclass(frozen=True)
class RecordProvenance:
    """The protocol and the versions that made a record."""

    protocol: str
    protocol_digest: str
    """Tells apart two protocols of one name."""
    seed: int
    """Of the states, the outputs, the swaps and the method."""
    method_version: int
    workbench_version: str
    emulator_revision: int

    @classmethod
    def of(cls, protocol: Protocol, method: int, workbench: str, emulator: int) -> Self:
        return cls(protocol.name, protocol.digest, protocol.seed, method, workbench, emulator)


@dataclass(frozen=True)
class Record:
    """One method on one task. It has a score, or else an error."""

    method: str
    origin: Origin
    provenance: RecordProvenance
    form: str = "map"
    """Or "graph"."""
    naive: bool = False
    """Whether a gradient method ran with `rule="content"`, for comparison."""
    score: Score | None = None
    cost: Cost = field(default_factory=Cost)
    derailed_share: float = 0.0
    """Of the truth's runs."""
    warnings: tuple[str, ...] = ()
    error: str | None = None
    budget: int | None = 0
    """Under "claims", in runs; 0 for an answer that needs none, and holds at every budget. None for one
    that came in a file, whose `cost` is not known either."""
    marks: tuple[float, ...] = ()
    """Under "claims": one for each seed. The score's value is their mean."""

    @property
    def regime(self) -> str:
        """A graph's truth does not depend on the output, so graphs are a regime of their own."""
        return "graph" if self.form == "graph" else self.origin.regime


@dataclass(frozen=True)
class Example:
    """One explanation and its truth, each scaled so that its largest weight is 1."""

    origin: Origin
    causes: tuple[str, ...]
    """For a graph, only those with the most weight in the truth and the explanation."""
    values: tuple[Any, ...]
    """A number for each cause; for a graph, a row of targets for each source."""
    truth: tuple[Any, ...]
    F: float | None = None

    def __post_init__(self) -> None:
        both, causes = np.array([self.values, self.truth]), len(self.causes)
        if both.dtype.kind not in "iuf" or both.shape[1:] not in ((causes,), (causes, causes)):
            raise ValueError("An example has a number for each cause, or for each pair of them.")

    @classmethod
    def of(
        cls, record: Record, causes: Sequence[object], explanation: Explanation, truth: Truth
    ) -> Self | None:
        """Cut down to what a report shows; None if the record has no F."""
        if not record.score or record.score.F is None:
            return None
        both = [values * truth.scored for values in (np.asarray(explanation.values, float), truth.values)]
        both = [values / (abs(values).max() or 1) for values in both]
        shown = np.arange(len(causes))
        if truth.form == "graph":
            shares = np.sum([abs(values) / (abs(values).sum() or 1) for values in both], axis=0)
            shown = np.sort(
                np.argsort(-shares.sum(axis=0) - shares.sum(axis=1), kind="stable")[:_GRAPH_NODES]
            )
            both = [values[np.ix_(shown, shown)] for values in both]
        said, true = (tuple(values.round(3).tolist()) for values in both)
        return cls(
            record.origin, tuple(str(causes[index]) for index in shown.tolist()), said, true, record.score.F
        )


@dataclass(frozen=True)
class Means:
    """Over some of a method's records."""

    F: float | None
    S: float | None
    M: float | None
    interval: Interval | None = None
    """Of F; not given for a game, nor for a single state."""


@dataclass(frozen=True)
class LeaderboardRow:
    """One method's means over all its records. A failed task counts as 0; an undefined score is left out."""

    id: str
    title: str
    form: str
    family: str
    """The protocol's grouping, or "oracle", "control", "flagged" or "other"."""
    F: float | None
    S: float | None
    M: float | None
    intervals: Mapping[str, Interval]
    """By "F", "S" and "M"."""
    verdict: bool
    """Whether F, S and M all reach 0.5, or the oracle's own score where that is lower."""
    frames: float
    """Emulated for one explanation."""
    seconds: float
    tasks: int
    undefined: int
    failed: int
    regimes: Mapping[str, Means]
    games: Mapping[str, Means]
    beside: Mapping[str, float]
    """The means of the secondary metrics, by name."""
    example: Example | None = None

    @property
    def verdict_word(self) -> str:
        """A row with no score neither passes nor fails."""
        return "-" if self.F is None else "pass" if self.verdict else "fail"


@dataclass(frozen=True)
class Gap:
    """The mean F of one family of methods minus that of another."""

    grouping: str
    """Whether the sides are by declared "access", or those of the "study"."""
    name: str
    regime: str
    first: tuple[str, ...]
    second: tuple[str, ...]
    first_mean: float
    second_mean: float
    gap: float
    interval: Interval | None
    published: float | None = None


@dataclass(frozen=True)
class Difference:
    """One row's F minus another's, or under "claims" its mark, on the tasks that they share."""

    method: str
    other: str
    difference: float
    interval: Interval | None
    claim: str = ""
    budget: int = 0
    """Under "claims", in runs."""

    @property
    def verdict(self) -> str:
        """Whether the method is "ahead" or "behind" by the whole interval, or else "not told apart"."""
        low, high = self.interval or (0, 0)
        return "ahead" if low > 0 else "behind" if high < 0 else "not told apart"


@dataclass(frozen=True)
class Leaderboard(RankedResult):
    """The results of one protocol, from `run_leaderboard` or `load_leaderboard`.

    Args:
        protocol: The one under which all its figures hold.
        methods: A row for each, best first, with all maps before all graphs. Under "claims" there are none.
        naive: The gradient methods once more, with `rule="content"`.
        gaps: The differences in F between families of methods.
        tasks: Where each task came from, for `rebuild_task`.
        failures: The records that have an error in place of a score.
        workbench_version: Of the program that made it.
        emulator_revision: Of its console.
        records: One for each method on each task. They are kept in a file of their own, and may be absent.
        claims: Under "claims": a row for each claim, budget and entrant.
        command: The command line that makes it again; empty if that is not known.
        against: The name of the earlier run that its other rows come from, if it is a comparison.
        differences: In a comparison: each new row minus each other row, paired, with its interval.
        appendix: Of a run on a chip: further analyses with their scores, and the netlist's credit.

    Example:
        board = wb.run_leaderboard("results", games=["rally"], methods=["occlusion"], states=1, jobs=1)
        {row.id: row.F for row in board.methods}
    """

    protocol: Protocol
    methods: tuple[LeaderboardRow, ...]
    naive: tuple[LeaderboardRow, ...]
    gaps: tuple[Gap, ...]
    tasks: tuple[Origin, ...]
    failures: tuple[Record, ...]
    workbench_version: str
    emulator_revision: int
    records: tuple[Record, ...] = field(default=(), repr=False)
    claims: tuple[ClaimRow, ...] = field(default=(), repr=False)
    command: str = field(default="", compare=False)
    against: str = ""
    differences: tuple[Difference, ...] = field(default=(), repr=False)
    appendix: Appendix | None = field(default=None, repr=False)

    @property
    def games(self) -> list[str]:
        """Their names, in the order of the tasks."""
        return list(dict.fromkeys(origin.game for origin in self.tasks))

    @property
    def summary(self) -> str:
        """Such as "Protocol standard: 1 game, 3 states, 9 tasks"."""
        generated = len({each.game for each in self.tasks if "generated" in each.families})
        counts = {
            "game": len(self.games) - generated,
            **({"generated cartridge": generated} if generated else {}),
            "state": len({each.state for each in self.tasks}),
            "task": len(self.tasks),
        }
        sizes = ", ".join(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items())
        return f"Protocol {self.protocol.title}: {sizes}"

    @property
    def caution(self) -> str:
        """An appendix's note, which games had settings, and whether the intervals have too few states."""
        states = len({each.state for each in self.tasks})
        few = f"With only {states} states, the intervals are too narrow: take {_ENOUGH_STATES} or more."
        games: dict[str, dict[str, None]] = {}
        for task in (task for task in self.tasks if task.settings):
            games.setdefault(task.settings, {})[task.game] = None
        chosen = [f"{', '.join(names)} ran with {settings}." for settings, names in games.items()]
        note = [self.appendix.note] if self.appendix else []
        return " ".join([*note, *chosen, *[few] * (1 < states < _ENOUGH_STATES)])

    def to_json(self) -> str:
        """The text of `leaderboard.json`, which has all but the records: `json.loads(board.to_json())`."""
        plain = {"format": FORMAT} | as_stored(replace(self, records=()))
        plain["protocol"] = self.protocol.settings
        del plain["records"]
        return json_lines(plain)


def load_leaderboard(path: PathLike) -> Leaderboard:
    """Read what a run has written, or a run that ships with the workbench.

    Args:
        path: "claims", "standard", "published" or "chip"; a leaderboard's JSON file; or a run's folder, whose
            records are read too. A file or a run's folder of a shipped name is taken first.

    Example:
        wb.load_leaderboard("results").methods[0].F
    """
    given, path = path, as_path(path)
    board, records = (path / BOARD_FILE, path / RECORDS_FILE) if is_folder(path) else (path, None)
    if isinstance(given, str) and given in shipped_leaderboards() and not board.is_file():
        board = shipped_leaderboards()[given]
        records = board.with_suffix(SHIPPED_RECORDS)
    try:
        plain = _read(board)
        if records and records.is_file():
            plain["records"] = _read_records(records)
        return from_plain(Leaderboard, plain)
    except MALFORMED as error:
        raise WorkbenchError(f"{path.name!r} is not a leaderboard of VCS Workbench.") from error


def with_records(board: Leaderboard, file: Path) -> Leaderboard:
    """One that was read from its JSON file, with the records that lie beside that file, if there are any."""
    records = file.with_name(RECORDS_FILE) if file.name == BOARD_FILE else file.with_suffix(SHIPPED_RECORDS)
    if board.records or not records.is_file():
        return board
    try:
        return replace(board, records=tuple(from_plain(Record, each) for each in _read_records(records)))
    except MALFORMED as error:
        raise WorkbenchError(f"{records.name!r} does not hold the records of a leaderboard.") from error


def shipped_leaderboards(folder: Path = SHIPPED) -> dict[str, Path]:
    """By name, the one to cite first."""
    paths = (folder / f"{name}.json" for name in ("claims", "standard", "published", "chip"))
    return {path.stem: path for path in paths if path.is_file()}


def as_stored(value: Leaderboard | Record) -> dict[str, Any]:
    """What only some runs have, such as an origin's `horizon`, is left out where there is none."""

    def kept(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: item for name, item in pairs if name not in _OPTIONAL or item not in (None, "", ())}

    return asdict(value, dict_factory=kept)


def with_horizon(stored: dict[str, Any]) -> dict[str, Any]:
    """The migration of an origin from the first release, which told a horizon only in these frozen words."""
    own = "horizon" not in stored and re.search(r", (\d+) frames? later$", str(stored.get("output")))
    return stored | {"horizon": int(own[1])} if own else stored


def _read_records(path: Path) -> Any:
    if path.suffix != ".xz":
        return _read(path)["records"]
    # A hook in Python lets other threads run, such as the window's.
    return json.loads(lzma.decompress(path.read_bytes()), object_hook=lambda each: each)["records"]


def _read(path: Path) -> Any:
    return read_json(path, "a leaderboard", FORMAT, with_horizon)
