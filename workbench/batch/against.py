"""Places new methods among the rows of an earlier run, whose records stand in for running it again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from core.reporting.claim_rows import ClaimRow
from core.reporting.leaderboard import (
    BOARD_FILE,
    Example,
    Leaderboard,
    LeaderboardRow,
    Origin,
    Record,
    load_leaderboard,
)
from core.study.protocol import DEFAULT_PROTOCOL, Protocol, load_protocol
from core.support.checks import as_path, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.vcs.rom.rom import Rom, load_rom
from core.vcs.rom.settings import RomSettings
from workbench import __version__
from workbench.batch.aggregation import aggregate
from workbench.batch.differences import paired_differences
from workbench.batch.jobs import Source
from workbench.batch.sources import rom_of_origin
from workbench.batch.sweeps import method_of
from workbench.registry import list_methods

_Row = TypeVar("_Row", LeaderboardRow, ClaimRow)


class EarlierRun:
    """A shipped run by its name, or a run's folder."""

    def __init__(self, source: PathLike) -> None:
        self._board, self._path = load_leaderboard(source), as_path(source)
        self.name = self._path.name or self._path.resolve().name
        if not self._board.records:
            raise WorkbenchError(
                f"The leaderboard {self.name!r} has no records, which a comparison needs. "
                "Name a run's folder that has its records.json."
            )
        if any(record.budget is None for record in self._board.records):
            raise WorkbenchError(
                f"The answers of {self.name!r} came in files, so they have no budget to match."
            )
        self._tasks: dict[tuple[str, str, int], list[Origin]] = defaultdict(list)
        for task in sorted(self._board.tasks, key=lambda task: task.index):
            self._tasks[task.state].append(task)

    def protocol(self, named: Protocol | PathLike, states: int | None, seed: int | None) -> Protocol:
        """Its own in place of the default, with its seed and at most its states."""
        own = self._board.protocol
        if seed not in (None, own.seed):
            raise WorkbenchError(
                f"The tasks of {self.name!r} have the seed {own.seed}, not {seed}. To vary only the "
                "methods' seeds, use --seeds."
            )
        if states is not None and whole_number(states, "The number of states", 1, 1000) > own.states:
            raise WorkbenchError(f"The run {self.name!r} has {_states(own.states)} of a game, not {states}.")
        rules = own if named == DEFAULT_PROTOCOL else load_protocol(named)
        return replace(rules, seed=own.seed, states=min(states or rules.states, own.states))

    def check_protocol(self, protocol: Protocol) -> None:
        if protocol.digest != (own := self._board.protocol).digest:
            raise WorkbenchError(
                f"The run {self.name!r} has the protocol {own.title} ({own.digest}), not {protocol.title} "
                f"({protocol.digest}). A comparison takes the run's own, with the same outputs and policy."
            )

    def refuse_as_output(self, out: PathLike) -> None:
        if (self._path / BOARD_FILE).is_file() and self._path.resolve() == as_path(out).resolve():
            raise WorkbenchError(f"The comparison would overwrite {self.name!r}: give --out another folder.")

    def everything(self, roms: Sequence[PathLike | Rom]) -> tuple[list[str], list[Rom], list[Rom]]:
        """Its sessions, its games, and those of `roms` that are left for the sessions."""
        given = {rom.md5: rom for rom in map(load_rom, roms)}
        sessions = {task.session: task.rom_md5 for task in self._board.tasks if task.session}
        games = {task.rom_md5: task for task in self._board.tasks if not task.session}

        def rom_of(md5: str) -> Rom:
            if rom := rom_of_origin(games[md5], given.get(md5)):
                return rom
            raise WorkbenchError(
                f"The run {self.name!r} needs the ROM of {games[md5].game} (MD5 {md5}). Give it with --rom, "
                "or take other games with --games."
            )

        played = set(sessions.values())
        left = [rom for md5, rom in given.items() if md5 not in games or md5 in played]
        return list(sessions), list(map(rom_of, games)), left

    def matched(self, sources: Sequence[Source]) -> list[Source]:
        """Each under the name that it has in this run, and told which tasks it had there."""
        found, roms = [], {task.rom_md5 for task in self._board.tasks}
        for source in sources:
            origin, tasks = source.origin, self._tasks.get(source.origin.state)
            if origin.rom_md5 not in roms:
                games = ", ".join(self._board.games)
                raise WorkbenchError(f"{origin.game} is not in the run {self.name!r}. Its games are {games}.")
            if not tasks or _run_as(tasks[0]) != _run_as(origin):
                raise WorkbenchError(
                    f"The run {self.name!r} has no task on state {origin.episode} of "
                    f"{origin.session or origin.game} (MD5 {origin.rom_md5}), as it is run here. "
                    f"Its games are {', '.join(self._board.games)}."
                )
            if source.stored_only is not None:
                raise WorkbenchError(f"A comparison runs methods, so {origin.session!r} needs its ROM.")
            if source.revision != self._board.emulator_revision:
                raise WorkbenchError(
                    f"The run {self.name!r} was made with revision {self._board.emulator_revision} of the "
                    f"emulator, and this is {source.revision}, so its tasks may differ. Make it again."
                )
            found.append(replace(source, origin=replace(origin, game=tasks[0].game), expected=tuple(tasks)))
        return found

    def announce(self, ids: Sequence[str], sources: Sequence[Source], notify: Callable[[str], None]) -> None:
        games = len({source.origin.rom_md5 for source in sources})
        notify(
            f"Against {self.name}: running {', '.join(ids)} on {_states(len(sources))} of {games} "
            f"game{'s' * (games != 1)}. --games and --states take a subset, which is quicker."
        )
        known = {record.method for record in self._board.records}
        for id in (id for id in ids if id in known):
            notify(
                f"{id} is in {self.name} already. It runs again, and the new row takes the old one's place."
            )

    def check(self, source: Source, records: Iterable[Record]) -> None:
        """That one method has met the very tasks of this run. One graph may stand for a state's tasks."""
        met = {record.origin for record in records if record.origin.output}
        claims = {task.claim for task in met if task.claim}
        missed = [task for task in source.expected if task.claim in claims and task not in met]
        for task in [*met.difference(source.expected), *missed]:
            raise WorkbenchError(
                f"State {task.episode} of {task.session or task.game} no longer has the tasks that it had in "
                f"{self.name!r}: they differ at {task.output}. Make that run again."
            )

    def joined(
        self,
        ids: Sequence[str],
        sources: Sequence[Source],
        records: Sequence[Record],
        protocol: Protocol,
        examples: Mapping[str, Example],
    ) -> Leaderboard:
        """The new rows, and its own, added up again over these states alone."""
        states, new = {source.origin.state for source in sources}, set(ids)
        kept = [
            each for each in self._board.records if each.origin.state in states and each.method not in new
        ]
        shown = {
            row.id: row.example
            for row in self._board.methods
            if row.example and row.example.origin.state in states and row.id not in new
        }
        board = aggregate([*kept, *records], protocol, {**shown, **examples})
        return replace(
            board,
            methods=_as_before(board.methods, self._board.methods),
            claims=_as_before(board.claims, self._board.claims),
            workbench_version=__version__,
            against=self.name,
            differences=tuple(paired_differences(board, ids)),
        )


def _as_before(rows: Iterable[_Row], earlier: Iterable[_Row]) -> tuple[_Row, ...]:
    """Records do not hold the title and family of a method whose plug-in is not loaded."""
    installed = {each.id for each in list_methods()}
    absent = {row.id: row for row in earlier if method_of(row.id) not in installed}
    return tuple(
        replace(row, title=old.title, family=old.family)
        if (old := absent.get(row.id)) and getattr(row, "role", "method") == "method"
        else row
        for row in rows
    )


def _run_as(origin: Origin) -> tuple[str, RomSettings]:
    """A scheme or a game that was named may be the very one that is found unasked."""
    return origin.like_md5, replace(RomSettings.parse(origin.settings), scheme=None, like=None)


def _states(count: int) -> str:
    return f"{count:,} state{'s' * (count != 1)}"
