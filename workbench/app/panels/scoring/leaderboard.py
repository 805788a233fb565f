"""Leaderboards in the window: open one, run one, and go to the task behind a score."""

import os
from pathlib import Path
from typing import Any

from platformdirs import user_documents_path
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from core.reporting.leaderboard import (
    BOARD_FILE,
    SHIPPED,
    Leaderboard,
    Origin,
    load_leaderboard,
    shipped_leaderboards,
)
from core.study.method import GRAPH_ORACLE, ORACLE
from core.support.errors import WorkbenchError
from core.support.files import is_folder
from core.support.threads import thread_count
from core.vcs.study.task import GameTask
from widgets.common.choices import Choice
from widgets.common.parts import STRETCH, button, counted, fill, hint, label, row
from widgets.scoring.claims_view import ClaimsView
from widgets.scoring.leaderboard_view import LeaderboardView
from widgets.scoring.run_dialog import RunDialog
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.worker import JobSlot, WorkerJob
from workbench.app.explainer.explainer import Explainer
from workbench.app.panels.panel import Panel
from workbench.batch.sources import rebuild_task
from workbench.registry import list_methods

_SECONDS_A_JOB = 0.4, 4
"""From the published protocol's mean to the standard one's, about 1.5, on a much slower machine."""
_LONG_RUN = 15 * 60
_EMPTY = (
    "A leaderboard ranks explanation methods by how well they agree with the exact truth.\n\n"
    "Start one with New run, or open a folder that “vcs-workbench score” has written."
)


class LeaderboardPanel(Panel):
    needs_game = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._seen = False
        self._run: WorkerJob | None = None
        self._fetch = JobSlot(context.worker)
        self.boards, self.summary = Choice("The leaderboard on show"), label(role="muted", wrap=True)
        self.boards.activated.connect(lambda place: self.open(Path(self.boards.itemData(place))))
        self.boards.hide()
        self.table, self.empty, self.pages = LeaderboardView(), hint(_EMPTY), QStackedWidget()
        self.table.task_requested.connect(self._explain)
        self.claims = ClaimsView()
        for page in (self.empty, self.table, self.claims):
            self.pages.addWidget(page)
        self.dialog = RunDialog(
            user_documents_path() / "vcs-results", thread_count(None), _cost, context.window
        )
        self.dialog.accepted.connect(self._start_run)
        self.new_run = button("New run…", "Score methods on some games", self.dialog.open)
        self.cancel = button("Cancel", "Stop the run; starting it again resumes it", self._cancel_run)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(160)
        self.browse = button("Open…", "Open a folder of results", self._ask_for_folder)
        bar = row(self.boards, self.browse, self.new_run, STRETCH, self.progress, self.cancel)
        fill(self.view, bar, self.summary, self.pages)
        context.worker.changed.connect(self._show_progress)
        self._show_progress()

    def refresh(self) -> None:
        """When first seen, it shows the last leaderboard if that is still there, or else one that ships."""
        if self._seen:
            return
        self._seen = True
        shipped = list(shipped_leaderboards(SHIPPED).values())
        for path in shipped:
            self._list(path)
        last = str(self.context.settings.value("leaderboard", ""))
        file = Path(last, BOARD_FILE) if is_folder(last) else Path(last)
        if os.path.isfile(file):  # noqa: PTH113 (Path's raises where a folder has been closed to the user)
            self.open(Path(last))
        elif shipped:
            self.open(shipped[0])

    def open(self, path: Path) -> None:
        """A folder of results, or a leaderboard's JSON file."""

        def complain(error: Exception) -> None:
            self.boards.setCurrentIndex(self.boards.findData(self.context.settings.value("leaderboard")))
            dialogs.show_error(self.context.window, error)

        self._fetch.start(
            "Opening the leaderboard", lambda _: _load(path), lambda board: self._show(board, path), complain
        )

    def _show(self, board: Leaderboard, path: Path) -> None:
        self.boards.setCurrentIndex(self._list(path))
        self.context.settings.setValue("leaderboard", str(path.absolute()))
        self.summary.setText(f"{board.summary}. {board.caution}".strip())
        view = self.claims if board.protocol.by_claim else self.table
        view.show_board(board)
        self.pages.setCurrentWidget(view)

    def _list(self, path: Path) -> int:
        """Its place among the choices, which it joins if it is new."""
        path = path.absolute()
        if self.boards.findData(str(path)) < 0:
            name = f"{path.stem} (included)" if path.parent == SHIPPED else str(Path(*path.parts[-2:]))
            self.boards.addItem(name, str(path))
            self.boards.show()
        return self.boards.findData(str(path))

    def _ask_for_folder(self) -> None:
        if folder := dialogs.ask_for_folder(self.context, "Open a folder of results"):
            self.open(folder)

    def _start_run(self) -> None:
        options = self.dialog.options()

        def work(job: WorkerJob) -> Leaderboard:
            from workbench.batch.running import run_leaderboard  # Slow to import.

            return run_leaderboard(**options, progress=job.progress, notify=job.deliver)

        def finish(board: Leaderboard) -> None:
            self._show(board, options["out"])
            failed = f", with {len(board.failures):,} failed" if board.failures else ""
            self.context.notify(f"The leaderboard is in {options['out']}{failed}.", bool(failed))

        self._run = self.context.worker.start("Scoring", work, finish, on_partial=self.context.notify)
        self._show_progress()

    def _cancel_run(self) -> None:
        if self._run:
            self._run.cancel()

    def _show_progress(self) -> None:
        run = self._run if self._run in self.context.worker.jobs else None
        self.new_run.setEnabled(run is None)
        self.cancel.setVisible(run is not None)
        self.progress.setVisible(run is not None)
        if run:
            self.cancel.setEnabled(not run.cancelled)
            self.progress.setMaximum(100 if run.share else 0)
            self.progress.setValue(round(100 * (run.share or 0)))

    def _explain(self, method: str, origin: Origin) -> None:
        if (board := self.table.board) is None:
            return
        session = self.context.session
        rom = session.rom if session and session.rom.md5 == origin.rom_md5 and session.has_rom else None

        def work(_: WorkerJob) -> tuple[GameTask, list[str]]:
            installed = [each.id for each in list_methods() if each.id == method]
            return rebuild_task(origin, board.protocol, rom), installed

        def show(made: tuple[GameTask, list[str]]) -> None:
            task, installed = made
            Explainer.of(self.context).open(task, methods=installed, protocol=board.protocol)
            if ":" in method:
                self.context.notify(f"Only the truth is shown. Choose the method and settings of {method}.")
            elif not installed and method not in (ORACLE, GRAPH_ORACLE):
                self.context.notify(
                    f"Only the truth is shown. To run {method}, load its plug-in with + under Methods; "
                    "an imported explanation cannot be run again."
                )

        self._fetch.start(f"Playing {origin.game} up to the task", work, show)


def _load(path: Path) -> Leaderboard:
    if is_folder(path) and not os.path.lexists(path / BOARD_FILE):
        raise WorkbenchError(
            f"There is no {BOARD_FILE} in {str(path)!r}. Choose the folder that a run has written: "
            "the Folder of New run, or the --out of “vcs-workbench score”."
        )
    return load_leaderboard(path)


def _cost(options: dict[str, Any]) -> str:
    from workbench.batch.running import count_jobs  # Slow to import.

    states, entrants = count_jobs(*(options[name] for name in ("games", "methods", "protocol", "states")))
    jobs, cores = states * entrants, options["jobs"]
    least, most = (jobs * seconds / cores for seconds in _SECONDS_A_JOB)
    time = "a minute or so" if most < 120 else f"{_roughly(least)} to {_roughly(most)}"
    return (
        f"{counted(jobs, 'job')}: one for each of {entrants} entrants, on "
        f"{counted(states, 'state')}.\n{'This is a long run. ' if most > _LONG_RUN else ''}"
        f"Allow {time} on {counted(cores, 'core')}."
    )


def _roughly(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return counted(minutes, "minute") if minutes < 90 else counted(round(minutes / 60), "hour")
