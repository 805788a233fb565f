"""Where a run's states come from: games and sessions."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import file_digest
from itertools import islice
from pathlib import Path

from core.autoplay import seeded_actions
from core.errors import WorkbenchError
from core.files import PathLike, file_error, is_folder
from core.rom import Rom, bundled_games, find_rom, load_rom
from core.study.arguments import as_path
from core.study.leaderboard import Origin
from core.study.protocol import Protocol, load_protocol
from core.study.study import Study
from core.study.task import Task
from oracle.default_tasks import game_tasks, regime_of, tasks_at
from oracle.published import check_studied
from resources.study import expand_groups
from sessions.file import SUFFIXES, load_session
from sessions.session import Session


@dataclass(frozen=True)
class Source:
    """One state of a game or of a session. It holds no task, so that a run can list any number."""

    origin: Origin
    content: str
    """The hash of the ROM, or of the session file."""
    rom: Rom
    stored_methods: tuple[str, ...] = ()
    """Those whose explanations a session holds for this state."""

    def studies(self, protocol: Protocol) -> list[Study]:
        if not self.origin.session:
            return [Study(task) for task in game_tasks(self.rom, protocol, self.origin.episode)]
        session = load_session(self.origin.session, self.rom if self.rom.image else None)
        states = _by_state(session) or [_default_studies(session, protocol)]
        if self.origin.episode >= len(states):
            raise WorkbenchError(f"The session {self.origin.session!r} no longer holds that task.")
        return states[self.origin.episode]

    def origin_of(self, index: int, task: Task, protocol: Protocol) -> Origin:
        """A session's task keeps its own horizon, which its words give if the protocol has another."""
        words = str(task.output)
        if self.origin.session and task.horizon != protocol.horizon:
            words += f", {task.horizon} frame{'s' * (task.horizon != 1)} later"
        return replace(self.origin, index=index, regime=regime_of(task.output, protocol), output=words)


def horizon_of(origin: Origin, protocol: Protocol) -> int:
    own = re.search(r", (\d+) frames? later$", origin.output)
    return int(own[1]) if own else protocol.horizon


def with_defaults(
    protocol: Protocol | PathLike,
    sessions: Sequence[PathLike],
    games: Sequence[PathLike | Rom],
    states: int | None,
) -> tuple[Protocol, Sequence[PathLike | Rom]]:
    """The protocol with so many states, and the games: if nothing is named, one state of its usual ones."""
    rules = load_protocol(protocol)
    if not sessions and not games:
        games, states = ["study" if rules.tasks == "published" else "core"], states or 1
    return rules if states is None else replace(rules, states=states), games


def find_sources(
    protocol: Protocol,
    sessions: Iterable[PathLike] = (),
    games: Iterable[PathLike | Rom] = (),
    roms: Iterable[PathLike | Rom] = (),
    notify: Callable[[str], None] = lambda _notice: None,
) -> list[Source]:
    """The states of the sessions, and then those of the games."""
    of_sessions = _session_sources(sessions, list(map(load_rom, roms)), notify)
    return _told_apart([*of_sessions, *_game_sources(games, protocol)])


def _game_sources(games: Iterable[PathLike | Rom], protocol: Protocol) -> list[Source]:
    roms = {rom.md5: rom for rom in map(load_rom, expand_groups(games))}.values()
    for rom in roms if protocol.tasks == "published" else ():
        check_studied(rom)
    return [
        Source(Origin(rom.name, rom.md5, n), rom.md5, rom) for rom in roms for n in range(protocol.states)
    ]


def _session_sources(
    paths: Iterable[PathLike], roms: Sequence[Rom], notify: Callable[[str], None]
) -> Iterator[Source]:
    """Of files, and of the files in folders. Each of `roms` serves the sessions that were made with it."""
    known, seen = {rom.md5: rom for rom in roms}, set()
    unused = dict(known)
    for path in _session_files(paths):
        session = load_session(path)
        if session.rom.md5 in unused or (not session.rom.image and session.rom.md5 in known):
            session = load_session(path, known[session.rom.md5])
        rom = known.setdefault(session.rom.md5, session.rom) if session.rom.image else session.rom
        unused.pop(rom.md5, None)
        with path.open("rb") as file:
            content = file_digest(file, "sha256").hexdigest()
        if content in seen:
            notify(f"{path.name}: This is a copy of another session, and is scored once.")
            continue
        seen.add(content)
        if not rom.image and not any(study.findings for study in session.studies):
            raise WorkbenchError(
                f"{path.name!r} holds no explanation, so it needs its ROM (MD5 {rom.md5}): use --rom."
            )
        for notice in session.notices:
            notify(f"{path.name}: {notice}")
        for episode, studies in enumerate(_by_state(session) or [[]]):
            stored = {finding.explanation.method: None for study in studies for finding in study.findings}
            yield Source(
                Origin(rom.name, rom.md5, episode, str(path.absolute())), content, rom, tuple(stored)
            )
    for rom in unused.values():
        raise WorkbenchError(f"None of the sessions was made with the ROM {rom.name} (MD5 {rom.md5}).")


def _told_apart(sources: Sequence[Source]) -> list[Source]:
    """Different ROMs of one name, such as two builds of a game, get the start of their MD5 after it."""
    counts = Counter(game for game, _ in {(each.origin.game, each.origin.rom_md5) for each in sources})

    def renamed(origin: Origin) -> Origin:
        return replace(origin, game=f"{origin.game} ({origin.rom_md5[:6]})")

    return [
        replace(each, origin=renamed(each.origin)) if counts[each.origin.game] > 1 else each
        for each in sources
    ]


def rebuild_task(origin: Origin, protocol: Protocol, rom: Rom | PathLike | None = None) -> Task:
    """The task behind a record. `rom` is needed only if it is neither bundled nor found by the session."""
    if rom is None and origin.session:
        found: Rom | None = load_session(origin.session).rom
    else:
        found = find_rom(origin.rom_md5) if rom is None else load_rom(rom)
    if found is None or found.md5 != origin.rom_md5:
        raise WorkbenchError(f"This task needs the ROM of {origin.game} (MD5 {origin.rom_md5}).")
    source = Source(origin, "", found)
    for study in source.studies(protocol)[origin.index :][:1]:
        if source.origin_of(origin.index, study.task, protocol).output == origin.output:
            return study.task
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
        groups[study.task.replay, study.task.causes].append(study)
    return list(groups.values())


def _default_studies(session: Session, protocol: Protocol) -> list[Study]:
    """The protocol's tasks, where the play left off."""
    console = session.debugger().console
    if console.mid_frame:
        console.step()
    actions = islice(seeded_actions(session.rom.game, f"session {protocol.seed}"), protocol.horizon)
    return [Study(task) for task in tasks_at(Task(console, actions), protocol)]
