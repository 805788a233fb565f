"""A timeline's events, and the reports on those that were explained."""

from collections import Counter
from collections.abc import Mapping

from core.study.display import BarChart, ResultView, ShownResult
from core.support.errors import WorkbenchError
from core.support.progress import Progress, quiet
from core.vcs.events.explaining import is_about
from core.vcs.events.happenings import GameEvent, event_kind
from core.vcs.events.log import EventLog
from core.vcs.events.report import EventReport
from core.vcs.events.stretch import BACK, Stretch
from core.vcs.timeline.edits import Position
from core.vcs.timeline.inputs import joined
from core.vcs.timeline.run import Branch
from core.vcs.timeline.timeline import Timeline
from resources.labels import cell_names


class GameEvents(ShownResult, list[GameEvent]):
    """A list that shows as a count of each kind."""

    def _view(self) -> ResultView:
        table = {name: [getattr(it, name) for it in self] for name in ("frame", "kind", "amount", "objects")}
        counts = Counter(event.kind for event in self)
        gist = ", ".join(f"{kind}: {count:,}" for kind, count in counts.items())
        chart = BarChart(list(counts), list(counts.values()), "events")
        return ResultView(f"{len(self):,} in all", gist, table | {"event": list(map(str, self))}, chart)


class Chronicle:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self.log = timeline, EventLog(timeline)
        self.reports: list[EventReport] = []

    def events(self, kinds: tuple[str, ...], progress: Progress = quiet) -> GameEvents:
        wanted = [*map(event_kind, kinds)]
        return GameEvents(it for it in self.log.complete(progress) if not wanted or it.kind in wanted)

    def latest(self, kind: str | None, progress: Progress = quiet) -> GameEvent:
        """Up to the present. With no kind, a loss comes before a point, and a point before a collision."""
        now = self._timeline.position.frame
        for kinds in [(kind,)] if kind is not None else [("life", "conceded"), ("point",), ("collision",)]:
            if past := [event for event in self.events(kinds, progress) if event.frame <= now]:
                return past[-1]
        what = f"event of the kind {kind!r}" if kind else "event"
        raise WorkbenchError(f"There is no {what} up to frame {now:,} of this branch.{self._lacking(kind)}")

    def stretch(
        self, event: GameEvent, back: int = BACK, ahead: int | None = None, player: int = 1
    ) -> Stretch:
        timeline = self._timeline
        return Stretch.of(timeline.branch, timeline.console.rom, self.log.found, event, back, ahead, player)

    def names(self, own: Mapping[int, str]) -> dict[int, str]:
        return {**cell_names(self._timeline.console.rom.game_md5), **own}

    def report_on(self, event: GameEvent) -> EventReport | None:
        """The latest, if this event of the present branch has been explained."""
        about = (it for it in reversed(self.reports) if it.event == event)
        return next((it for it in about if is_about(it, self._timeline.branch)), None)

    def keep(self, report: EventReport) -> None:
        """In place of any earlier answer to the same question."""

        def question(it: EventReport) -> tuple:
            return it.event, it.history, it.player, it.ahead

        self.reports[:] = [*(it for it in self.reports if question(it) != question(report)), report]

    def real_branch(self, report: EventReport) -> Branch | None:
        """One on which its event happens, unless all those have been changed or removed."""
        return next(
            (it for it in (self._timeline.branch, *self._timeline.branches) if is_about(report, it)), None
        )

    def escape_branch(self, report: EventReport) -> Branch | None:
        """The branch that plays its escape, which is added to the timeline unless it is there."""
        if not (escape := report.escape) or not (real := self.real_branch(report)):
            return None
        actions = joined(real.actions[: escape.frame], escape.actions)
        edits = tuple(edit for edit in real.edits if edit.position.frame < report.event.frame)
        for branch in self._timeline.branches:
            if branch.frames_shared_with(actions, edits) == len(actions):
                return branch
        return self._timeline.add_branch("Escape", real, Position(escape.frame), actions, edits)

    def _lacking(self, kind: str | None) -> str:
        game = self._timeline.console.rom.game
        unruled = kind != "collision" and not (game.rules or game.own_score or game.own_lives)
        return " This ROM's lives and score are unknown: give them as expressions in its settings." * unruled
