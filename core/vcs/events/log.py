"""The events of each branch, found by replaying it a piece at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from core.support.progress import Progress, quiet
from core.vcs.events.happenings import APART, GameEvent, Onlooker, touching
from core.vcs.timeline.edits import Edit
from core.vcs.timeline.inputs import Inputs, joined
from core.vcs.timeline.run import Run
from core.vcs.timeline.timeline import Timeline

_PIECE = 256


@dataclass
class _Scan:
    """The events of a history's first `len(actions)` frames."""

    version: object
    edits: tuple[Edit, ...] = ()
    actions: Inputs = field(default_factory=bytearray)
    events: list[GameEvent] = field(default_factory=list)


class EventLog:
    """It has a console of its own, so that plain play pays nothing for it."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._scans: WeakKeyDictionary[Run, _Scan] = WeakKeyDictionary()
        self._onlooker: Onlooker | None = None
        self._at: tuple[object, int] | None = None
        self._touched: dict[str, int] = {}
        """The last frame in which each pair did."""

    @property
    def found(self) -> list[GameEvent]:
        """Those of the present branch so far, in order. The list grows until the branch's past changes."""
        return self._scan().events

    def complete(self, progress: Progress = quiet) -> list[GameEvent]:
        while not self.catch_up(_PIECE):
            progress(len(self._scan().actions) / self._timeline.branch.frames)
        return self.found

    def catch_up(self, frames: int) -> bool:
        """Look at up to so many more frames. Returns whether none is left."""
        branch, scan = self._timeline.branch, self._scan()
        first = len(scan.actions)
        last = min(first + frames, branch.frames)
        if first < last:
            # The frames just before are played again, for a touch that goes on is no new collision.
            start = first if self._at == (branch.version, first) else self._go(branch, first - APART)
            self._at = None
            events = [each for at in range(start, last) for each in self._watch(branch, at) if at >= first]
            scan.events += events
            played = branch.actions[first:last]
            if type(played) is type(scan.actions):
                scan.actions.extend(played)
            else:
                scan.actions = joined(scan.actions, played)
            self._at = branch.version, last
        return last == branch.frames

    def _scan(self) -> _Scan:
        """It starts from the longest past that the branch shares with one that has been looked at."""
        branch = self._timeline.branch
        if (scan := self._scans.get(branch)) and scan.version is branch.version:
            return scan
        shares = [(branch.frames_shared_with(it.actions, it.edits), it) for it in self._scans.values()]
        shared, donor = max(shares, key=lambda pair: pair[0], default=(0, _Scan(None)))
        events = [each for each in donor.events if each.frame <= shared]
        scan = self._scans[branch] = _Scan(branch.version, branch.edits, branch.actions[:shared], events)
        return scan

    def _go(self, run: Run, frame: int) -> int:
        """To the last snapshot up to a frame, and say which that is."""
        self._onlooker = self._onlooker or Onlooker(self._timeline.console.rom.original)
        self._onlooker.restore(run.snapshot(start := run.snapshot_frame(max(frame, 0))))
        self._onlooker.track_objects, self._touched = True, {}
        return start

    def _watch(self, run: Run, frame: int) -> Iterable[GameEvent]:
        assert self._onlooker
        counted = self._onlooker.play(run.actions[frame], run.edits_in(frame) if run.edits else ())
        run.note_arrival(frame + 1, self._onlooker)
        events = [GameEvent(frame + 1, kind, amount) for kind, amount in counted.items()]
        for pair in touching(self._onlooker.objects):
            if frame and frame - self._touched.get(pair, -APART - 1) > APART:
                events.append(GameEvent(frame + 1, "collision", objects=pair))
            self._touched[pair] = frame
        return events
