"""Where studies are kept, so that none is worked out twice."""

from cachetools import FIFOCache

from core.study.protocol import Protocol
from core.study.study import Study
from core.vcs.study.task import GameTask
from workbench.app.common.context import Context
from workbench.app.explainer.current import CurrentTask

_RECENT = 24


class StudyCache:
    """Holds recent studies. The session has the one on show, until it is asked again at another frame.

    One that the user asked for, added to, saved or left for another question stays for good.
    """

    def __init__(self, context: Context, current: CurrentTask) -> None:
        self._context, self._current = context, current
        self.clear()
        context.saved.connect(self._note_save)

    def clear(self) -> None:
        self._recent: FIFOCache[tuple[GameTask, str], Study] = FIFOCache(_RECENT)
        self._passing: Study | None = None
        self._saved = False

    @property
    def kept(self) -> list[Study]:
        """The studies that the session holds for good."""
        return [study for study in self._context.studies if study is not self._passing]

    @property
    def is_kept(self) -> bool:
        """Whether the session holds the current study for good."""
        return self._current.study in self.kept

    def study(self, task: GameTask, protocol: Protocol) -> Study:
        """The study of a task, which is new if there is none, or only one scored under another protocol."""
        for kept in self._context.studies:
            if kept.task == task and (not kept.truths or kept.truths[-1].protocol == protocol):
                return kept
        return self._recent.setdefault((task, repr(protocol)), Study(task))  # A protocol has no hash.

    def note_gain(self, study: Study | None) -> None:
        """Tell that something was added to a study, so that the session has it to save."""
        current, kept = self._current, self._context.studies
        if study is not current.study:
            return self._context.mark_modified() if study in self.kept else None
        if study is None or study is current.guest or current.foreign or (current.live and current.made_live):
            return
        if study not in kept:
            if self._passing in kept and not current.asked:
                kept.remove(self._passing)
            kept.append(study)
            self._passing = study
        if current.asked and study is self._passing:
            self._passing = None
        if self.is_kept or self._saved:
            self._context.mark_modified()

    def keep(self, kept: bool) -> None:
        """Have the session hold on to the current study, or let it go."""
        current = self._current
        current.asked = kept
        if kept:
            current.guest = None
            self.note_gain(current.study)
        elif current.study in self._context.studies:
            self._context.studies.remove(current.study)
            self._context.mark_modified()
        current.changed.emit()

    def _note_save(self) -> None:
        """From now on there is a file, which any result that it lacks makes out of date."""
        self._passing, self._saved = None, True

    def forget(self, method: str) -> None:
        """Drop a method's findings, as when its code has changed."""
        for study in filter(None, (self._current.study, *self._context.studies, *self._recent.values())):
            study.findings = [each for each in study.findings if each.explanation.method != method]
            study.marked = [each for each in study.marked if each.finding.explanation.method != method]
