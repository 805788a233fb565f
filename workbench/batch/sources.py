"""Where a run's states come from: games and sessions."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, cast

from core.reporting.leaderboard import Origin
from core.study.claims import CLAIMS, Question
from core.study.problems import Problem
from core.study.protocol import Protocol, load_protocol
from core.study.study import Study
from core.study.task import Task
from core.support.checks import as_path
from core.support.errors import WorkbenchError, unknown_name
from core.support.files import PathLike, file_error, is_folder
from core.support.threads import thread_count
from core.vcs.console.state import REVISION
from core.vcs.rom.rom import Rom, bundled_games, find_rom, load_rom
from core.vcs.rom.settings import RomSettings
from core.vcs.study.policies import AgentPolicy, EpisodePlayer, as_policy
from core.vcs.study.task import GameTask
from oracle.protocols import tasks_of
from oracle.protocols.family_tasks import FamilyTasks
from oracle.units.planted import find_planted, planted_by_name, rom_or_generated
from resources.games import game_called, game_ids
from resources.study import expand_groups
from sessions.file import SUFFIXES, load_session
from sessions.session import Session
from workbench import precompiling
from workbench.batch.jobs import Source
from workbench.plugins.own_questions import own_digest, with_own
from workbench.registry import list_methods


class _SessionReader:
    """Keeps the session that it read last, so that a run reads each once for all its states."""

    def __init__(self) -> None:
        self._last: tuple[str, Rom] | None = None
        self._states: list[list[Study]] = []

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _SessionReader, ()  # A job takes only its own state along.

    def states(self, path: str, rom: Rom, protocol: Protocol) -> list[list[Study]]:
        if self._last != (path, rom):
            self._last, self._states = None, []  # Never two in memory.
            session = load_session(path, rom if rom.available else None)
            self._states = _by_state(session) or [_default_studies(session, protocol)]
            self._last = (path, rom) if session.studies else None  # The others depend on the protocol.
        return self._states


@dataclass(frozen=True)
class GameSource(Source):
    """A state that the protocol picks in a game, or one of a session. `content` hashes the ROM and file."""

    rom: Rom
    stored_methods: tuple[str, ...] = ()
    """Those whose explanations a session holds for this state."""
    reader: _SessionReader = field(default_factory=_SessionReader, compare=False, repr=False)
    """One for all the sources of a run."""
    revision = REVISION

    @property
    def stored_only(self) -> tuple[str, ...] | None:
        return None if self.rom.available else self.stored_methods

    def studies(self, protocol: Protocol) -> list[Study]:
        if protocol.code:
            list_methods()  # A worker has yet to import the installed packages that may hold that code.
        if not self.origin.session:
            return [Study(task) for task in tasks_of(protocol).for_game(self.rom, self.origin.episode)]
        states = self.reader.states(self.origin.session, self.rom, protocol)
        if self.origin.episode >= len(states):
            raise WorkbenchError(f"The session {self.origin.session!r} no longer holds that task.")
        studies = states[self.origin.episode]
        if protocol.policy and self.rom.available:
            return [Study(each.task.replace(policy=protocol.policy)) for each in studies]
        return studies

    def origin_of(self, index: int, task: Task, protocol: Protocol) -> Origin:
        """A session's task keeps its own horizon."""
        own = task.horizon if self.origin.session and task.horizon != protocol.horizon else None
        words = f"{task.output}, {own} frame{'s' * (own != 1)} later" if own else str(task.output)
        regime = tasks_of(protocol).regime_of(task.output)
        return replace(self.origin, index=index, regime=regime, output=words, horizon=own)

    def problems(
        self, tasks: Sequence[Any], protocol: Protocol, threads: int, claims: Collection[str] = CLAIMS
    ) -> list[Problem]:
        """A session's own tasks are asked as they are. A game's are picked by family."""
        if self.origin.session:
            return super().problems(tasks, protocol, threads, claims)
        return FamilyTasks(protocol).problems(tasks[0], threads, claims)

    def rewired(self, task: Any, protocol: Protocol) -> Task | None:
        return FamilyTasks(protocol).rewired(task)

    def compile(self, gradients: bool) -> None:
        """It loads no torch, which takes seconds."""
        precompiling.use_reruns()
        precompiling.use_dataflow()
        if gradients:
            precompiling.use_gradients()


def with_defaults(
    protocol: Protocol | PathLike,
    sessions: Sequence[PathLike],
    games: Sequence[PathLike | Rom],
    states: int | None,
    seed: int | None = None,
    outputs: Sequence[Any] = (),
    policy: Any = None,
) -> tuple[Protocol, Sequence[PathLike | Rom]]:
    """The protocol with so many states, and the games: if nothing is named, one state of its usual ones."""
    rules = load_protocol(protocol)
    tasks_of(rules).check_is_for_games()
    rules = with_own(rules, outputs, policy)
    rules = rules if seed is None else replace(rules, seed=seed)
    if not sessions and not games:
        player = as_policy(rules.policy)
        its_game = player.agent.game if isinstance(player, AgentPolicy) else ""
        games, states = [its_game or tasks_of(rules).usual_games], states or 1
    return rules if states is None else replace(rules, states=states), games


def find_sources(
    protocol: Protocol,
    sessions: Iterable[PathLike] = (),
    games: Iterable[PathLike | Rom] = (),
    roms: Iterable[PathLike | Rom] = (),
    notify: Callable[[str], None] = lambda _notice: None,
) -> list[GameSource]:
    """The states of the sessions, and then those of the games."""
    of_sessions = _session_sources(sessions, list(map(load_rom, roms)), notify)
    return _told_apart([*of_sessions, *_game_sources(games, protocol)])


def under_protocol(rom: Rom, protocol: Protocol) -> Rom:
    """The ROM with the protocol's mode and difficulty. A generated cartridge has no variations."""
    for table in (each for each in (protocol.mode, protocol.difficulty) if isinstance(each, Mapping)):
        for id in table.keys() - game_ids():
            raise unknown_name("game", id, game_ids(), "a protocol sets variations by the ids of known games")
    wanted: dict[str, Any] = {} if find_planted(rom) else protocol.variation_of(rom.game.id)
    for name, number in wanted.items():
        if (own := getattr(rom.game, name)) not in (None, number):
            raise WorkbenchError(f"The protocol plays {rom.name} with the {name} {number}, not {own}.")
    return load_rom(rom, **wanted)


def rom_of_origin(origin: Origin, given: Rom | None = None) -> Rom | None:
    """A game's ROM with the settings that it was run with, whatever `given` has. None if not at hand."""
    rom = given or known_rom(origin.game, origin.rom_md5)
    if rom is None or rom.md5 != origin.rom_md5:
        return None
    if rom.settings:  # Its scheme and its game stay, since the first release's origins do not tell them.
        rom = replace(rom, game=game_called(rom.game.id), settings=RomSettings())
    return load_rom(rom, **RomSettings.parse(origin.settings).keywords)


def known_rom(name: str, md5: str) -> Rom | None:
    """A generated cartridge or a bundled game, neither of which needs a file."""
    planted = planted_by_name(name)
    return planted.rom if planted and planted.rom.md5 == md5 else find_rom(md5)


def _game_sources(games: Iterable[PathLike | Rom], protocol: Protocol) -> list[GameSource]:
    roms: dict[str, Rom] = {}
    for game in expand_groups(games):
        rom = under_protocol(load_rom(rom_or_generated(game)), protocol)
        tasks_of(protocol).check(rom)
        if _identity(roms.get(rom.md5, rom)) != _identity(rom):  # Their records could not be told apart.
            raise WorkbenchError(f"A run can take {rom.name} with only one scheme, mode and other settings.")
        roms[rom.md5] = rom
    return [
        GameSource(_origin(rom, n), _identity(rom), rom)
        for rom in roms.values()
        for n in range(protocol.states)
    ]


def _origin(rom: Rom, episode: int, session: str = "") -> Origin:
    like_md5 = "" if rom.game_md5 == rom.md5 else rom.game_md5
    return Origin(rom.name, rom.md5, episode, session, like_md5=like_md5, settings=str(rom.settled))


def _identity(rom: Rom) -> str:
    """The MD5 does not tell the scheme, or the other settings, which the game holds."""
    return sha256(repr((rom.md5, rom.scheme, rom.game)).encode()).hexdigest()


def _session_sources(
    paths: Iterable[PathLike], roms: Sequence[Rom], notify: Callable[[str], None]
) -> Iterator[GameSource]:
    """Of files, and of the files in folders.

    Each of `roms` serves the sessions that were made with it. So does one that an earlier session has found.
    """
    given = {rom.md5: rom for rom in roms}
    known, unused, seen, reader = dict(given), dict(given), set(), _SessionReader()
    distinct: dict[Rom, Rom] = {}
    for path in _session_files(paths):
        session = load_session(path)
        if session.rom.md5 in (given if session.has_rom else known):
            session = load_session(path, known[session.rom.md5])
        rom = distinct.setdefault(session.rom, session.rom)  # One image in memory for all its sessions.
        if rom.available:
            known.setdefault(rom.md5, rom)
        unused.pop(rom.md5, None)
        with path.open("rb") as file:
            content = file_digest(file, "sha256").hexdigest()
        if content in seen:
            notify(f"{path.name}: This is a copy of another session, and is scored once.")
            continue
        seen.add(content)
        if not rom.available and not any(study.findings for study in session.studies):
            raise WorkbenchError(
                f"{path.name!r} holds no explanation, so it needs its ROM (MD5 {rom.md5}): use --rom."
            )
        for notice in session.notices:
            notify(f"{path.name}: {notice}")
        for episode, studies in enumerate(_by_state(session) or [[]]):
            tasks: list[Any] = [study.task for study in studies]
            code = own_digest(each for task in tasks for each in (task.output, task.system.policy))
            stored = {finding.explanation.method: None for study in studies for finding in study.findings}
            origin = _origin(rom, episode, str(path.absolute()))
            yield GameSource(origin, content + _identity(rom) + code, rom, tuple(stored), reader)
    for rom in unused.values():
        raise WorkbenchError(f"None of the sessions was made with the ROM {rom.name} (MD5 {rom.md5}).")


def _told_apart(sources: Sequence[GameSource]) -> list[GameSource]:
    """Different ROMs of one name, such as two builds of a game, get the start of their MD5 after it."""
    counts = Counter(game for game, _ in {(each.origin.game, each.origin.rom_md5) for each in sources})

    def renamed(origin: Origin) -> Origin:
        return replace(origin, game=f"{origin.game} ({origin.rom_md5[:6]})")

    return [
        replace(each, origin=renamed(each.origin)) if counts[each.origin.game] > 1 else each
        for each in sources
    ]


def rebuild_task(origin: Origin, protocol: Protocol, rom: Rom | PathLike | None = None) -> GameTask:
    """The task behind one of a leaderboard's records.

    Args:
        origin: A record's `origin`, or one of the leaderboard's `tasks`.
        protocol: The leaderboard's. If it names outputs or a policy of your own, load their file first.
        rom: Needed if it is neither bundled nor found by the session. It gets the settings that it had.

    Example:
        task = wb.rebuild_task(board.tasks[0], board.protocol)
    """
    asked = rebuild_question(origin, protocol, rom)
    return cast(GameTask, asked.task if isinstance(asked, Question) else asked)


def rebuild_question(
    origin: Origin, protocol: Protocol, rom: Rom | PathLike | None = None
) -> Task | Question:
    """Like `rebuild_task`. Under "claims" it is the whole question, with its baseline."""
    tasks_of(protocol).check_is_for_games()
    if rom is None and origin.session:
        found: Rom | None = load_session(origin.session).rom
    else:
        found = rom_of_origin(origin, None if rom is None else load_rom(rom))
    if found is None or found.md5 != origin.rom_md5:
        raise WorkbenchError(f"This task needs the ROM of {origin.game} (MD5 {origin.rom_md5}).")
    if protocol.code and with_own(protocol).code != protocol.code:
        warnings.warn(
            f"The code of {protocol.title} has changed since the run, and so may the task.", stacklevel=3
        )
    source = GameSource(origin, "", found)
    tasks = [study.task for study in source.studies(protocol)]
    asked: Sequence[Task | Question] = tasks
    if protocol.by_claim:
        asked = [problem.question for problem in source.problems(tasks, protocol, thread_count(None))]
    for each in asked[origin.index :][:1]:
        task = each.task if isinstance(each, Question) else each
        if source.origin_of(origin.index, task, protocol).output == origin.output:
            return each
    raise WorkbenchError(f"The task about {origin.output} in {origin.game} can no longer be made.")


def _session_files(paths: Iterable[PathLike]) -> Iterator[Path]:
    for path in map(as_path, paths):
        if str(path) in bundled_games() and not path.exists():
            raise WorkbenchError(
                f"There is no session {str(path)!r}; to score that game, use --games {path}."
            )
        if not is_folder(path):
            yield path
            continue
        try:
            files = sorted(each for each in path.iterdir() if each.suffix.lower() in SUFFIXES)
        except OSError as error:
            raise file_error("read", path, error) from error
        # A run may have left its leaderboard here, and macOS leaves hidden companions.
        files = [each for each in files if each.stem != "leaderboard" and not each.name.startswith(".")]
        if not files:
            raise WorkbenchError(f"The folder {str(path)!r} holds no session.")
        yield from files


def _by_state(session: Session) -> list[list[Study]]:
    """Studies that differ only in their output."""
    groups = defaultdict(list)
    for study in session.studies:
        groups[study.task.system, study.task.causes].append(study)
    return list(groups.values())


def _default_studies(session: Session, protocol: Protocol) -> list[Study]:
    """The protocol's tasks, where the play left off."""
    console = session.debugger().console
    if console.mid_frame:
        console.step()
    actions = EpisodePlayer(console, as_policy(protocol.policy), f"session {protocol.seed}").plan(
        protocol.horizon
    )
    return [Study(task) for task in tasks_of(protocol).at(GameTask(console, actions))]
