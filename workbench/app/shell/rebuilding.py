"""Loading a new build of the ROM, on a key or when its files change."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

from core.support.errors import WorkbenchError
from core.support.progress import Progress
from core.vcs.debugger.debugger import Debugger
from core.vcs.debugger.rebuilding.rebuild import PatchesDoNotFit, Rebuild, read_build
from core.vcs.debugger.symbols.files import SUFFIXES
from widgets.common.parts import counted
from widgets.shell.rebuild_report import RebuildReport
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.explainer.explainer import Explainer
from workbench.app.shell.documents import Documents

_LOOK_MS = 250
_SETTING = "reload_on_change"


class Rebuilder(QObject):
    """It looks at the files in turn, since a watch on one ends when a tool replaces it.

    An assembler empties the ROM, fills it, and then writes the symbols, so the files must have come to rest.
    """

    def __init__(self, context: Context, documents: Documents) -> None:
        super().__init__(context)
        self._context, self._documents, actions = context, documents, context.actions
        self._loaded = self._seen = self._stamps()
        self._report: RebuildReport | None = None
        self.timer = QTimer(self, interval=_LOOK_MS)
        self.timer.timeout.connect(self.look)
        actions.bind("reload", self.reload)
        actions.bind("reload_on_change", self._follow_files)
        actions.bind("rebuild_report", self.show_report)
        context.game_changed.connect(self._start_afresh)
        self._follow_files(str(context.settings.value(_SETTING, True)).lower() != "false")

    def look(self) -> None:
        """Reload if the files have changed, and are as they were at the last look."""
        context = self._context
        if context.ready and context.window.isVisible() and not QApplication.activeModalWidget():
            before, self._seen = self._seen, self._stamps()
            if before == self._seen != self._loaded:
                self.reload(asked=False)

    def reload(self, asked: bool = True, give_up_work: bool = False) -> None:
        """A build that would cost patches or explanations is loaded only once the user has agreed."""
        context, stamps = self._context, self._stamps()
        studies, playing = len(Explainer.of(context).cache.kept), context.playing

        def load(debugger: Debugger, progress: Progress) -> Rebuild | str:
            old = debugger.rom.original
            try:
                if studies and not give_up_work and read_build(old, None).md5 != old.md5:
                    return f"The new build cannot keep the {counted(studies, 'explained task')} of this one."
                rebuild = debugger.reload(drop_patches=give_up_work, progress=progress)
                debugger.annotations.prepare()
                return rebuild
            except PatchesDoNotFit as error:
                return str(error)
            except WorkbenchError as error:
                raise WorkbenchError(f"{error} The build before stays loaded.") from error

        def arrive(outcome: Rebuild | str) -> None:
            if isinstance(outcome, Rebuild):
                if give_up_work:
                    self._documents.path = None  # Saving again would replace the session of the old build.
                    context.mark_modified()
                self._show(outcome)
                self._loaded = stamps if stamps.keys() == self._seen.keys() else self._seen
                context.set_playing(playing)
            elif not asked:
                context.notify(f"{outcome} {context.actions.keys_of('reload')} loads it all the same.", True)
            elif self._may_give_up(outcome):
                self.reload(give_up_work=True)

        self._loaded = stamps
        context.attempted.emit()
        context.borrow("Replaying the new build", load, arrive)

    def show_report(self) -> None:
        context = self._context
        if (rebuild := context.debugger.rebuild) is None:
            return context.notify("The ROM has not been reloaded yet.")
        if self._report is None:
            self._report = RebuildReport(context.window)
            self._report.frame_requested.connect(context.seek)
        self._report.show_rebuild(rebuild)

    def _show(self, rebuild: Rebuild) -> None:
        context = self._context
        assert context.session is not None
        studies, was_modified = [] if rebuild.changed else context.studies, context.unsaved
        context.open(
            replace(context.session, rom=context.debugger.rom.original, studies=studies), context.debugger
        )
        if was_modified:
            context.mark_modified()
        context.notify(f"Reloaded, at frame {context.debugger.position.frame:,}. {rebuild}")
        if rebuild.notices:
            self.show_report()

    def _may_give_up(self, loss: str) -> bool:
        self._context.set_playing(False)
        answer = dialogs.ask_to_save_build(self._context.window, loss)
        return self._documents.save() if answer == dialogs.Answer.Save else answer == dialogs.Answer.Discard

    def _follow_files(self, following: bool) -> None:
        self._context.actions["reload_on_change"].setChecked(following)
        self._context.settings.setValue(_SETTING, following)
        (self.timer.start if following else self.timer.stop)()

    def _start_afresh(self) -> None:
        self._loaded = self._seen = self._stamps()
        if self._report:
            self._report.hide()

    def _stamps(self) -> dict[Path, tuple[int, int, int] | None]:
        """The size, time and identity of the ROM's file and of those that may hold its symbols."""
        if not self._context.ready:
            return {}
        debugger = self._context.debugger
        if (rom := debugger.rom.path or debugger.rom.former_path) is None:
            return {}
        files = [rom, *(rom.parent / (rom.stem + suffix) for suffix in SUFFIXES), debugger.names.symbols.file]
        return {file: _stamp(file) for file in files if file}


def _stamp(file: Path) -> tuple[int, int, int] | None:
    with suppress(OSError, ValueError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns, status.st_ino
    return None
