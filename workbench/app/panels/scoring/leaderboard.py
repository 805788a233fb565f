"""Leaderboards in the window: open, run, compare and export them, and go to the task behind a score."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from platformdirs import user_documents_path
from PySide6.QtWidgets import QMenu, QProgressBar, QSizePolicy, QStackedWidget, QToolButton

from core.reporting.leaderboard import (
    BOARD_FILE,
    SHIPPED,
    Leaderboard,
    Origin,
    load_leaderboard,
    shipped_leaderboards,
    with_records,
)
from core.study.method import GRAPH_ORACLE, ORACLE
from core.support.errors import WorkbenchError
from core.support.files import is_folder
from core.support.threads import thread_count
from widgets.common.choices import Choice
from widgets.common.parts import button, counted, fill, hint, label, row, tool
from widgets.scoring.claims_view import ClaimsView
from widgets.scoring.leaderboard_view import LeaderboardView
from widgets.scoring.pair_view import PairView
from widgets.scoring.run_dialog import RunDialog
from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.common.worker import Callback, JobProblem, JobSlot, WorkerJob
from workbench.app.explainer.explainer import Explainer
from workbench.app.panels.panel import Panel
from workbench.app.panels.scoring.charts import ChartPainter
from workbench.app.panels.scoring.exports import BOARD_FILES, CHART_FILES, write_export
from workbench.batch.sweeps import method_of, read_entry, values_of
from workbench.comparison.fairness import with_one_truth
from workbench.registry import list_methods

_SECONDS_A_JOB = 0.4, 4
"""From the published protocol's mean to the standard one's, about 1.5, on a much slower machine."""
_LONG_RUN = 15 * 60
_EMPTY = (
    "A leaderboard ranks explanation methods by how well they agree with the exact truth.\n\n"
    "Start one with New run, or open a folder that “vcs-workbench score” has written."
)
_View = TypeVar("_View", ClaimsView, LeaderboardView)


class _Pages(QStackedWidget):
    """They take the height that there is. Wrapped captions would otherwise have the whole panel scroll."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)

    def hasHeightForWidth(self) -> bool:
        return False


class LeaderboardPanel(Panel):
    needs_game = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._seen = False
        self._run: WorkerJob | None = None
        self._file = Path()
        self._fetch, self._reading = JobSlot(context.worker), JobSlot(context.worker)
        self._pairing = JobSlot(context.worker, self._cannot_pair)
        self.boards, self.summary = Choice("The leaderboard on show"), label(role="muted", wrap=True)
        self.boards.activated.connect(lambda place: self.open(Path(self.boards.itemData(place))))
        self.boards.hide()
        self.empty, self.pages = hint(_EMPTY), _Pages()
        self.pages.addWidget(self.empty)
        self._painters: list[ChartPainter] = []
        self.dialog = RunDialog(
            user_documents_path() / "vcs-results", thread_count(None), _cost, context.window
        )
        self.dialog.accepted.connect(self._start_run)
        self.new_run = button("New run…", "Score methods on some games", self.dialog.open)
        self.cancel = button("Cancel", "Stop the run; starting it again resumes it", self._cancel_run)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumWidth(160)
        self.browse = button("Open…", "Open a folder of results", self._ask_for_folder)
        self.export = self._export_button()
        bar = self.boards, self.browse, self.new_run, self.summary, self.progress, self.cancel, self.export
        fill(self.view, row(*bar, stretch=(0, 0, 0, 1)), self.pages)
        context.worker.changed.connect(self._show_progress)
        self._show_progress()

    @cached_property
    def table(self) -> LeaderboardView:
        return self._add_page("splitter", LeaderboardView())

    @cached_property
    def claims(self) -> ClaimsView:
        return self._add_page("claims", ClaimsView())

    @property
    def shown(self) -> ClaimsView | LeaderboardView:
        return page if isinstance(page := self.pages.currentWidget(), ClaimsView) else self.table

    @property
    def board(self) -> Leaderboard | None:
        return self.shown.board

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

        def load(job: WorkerJob) -> tuple[Leaderboard, dict[str, str]]:
            job.deliver(board := _load(path))  # Its view is built meanwhile.
            return _charted(board)

        self._fetch.start("Opening the leaderboard", load, partial(self._show, path), complain, self._view_of)

    def _view_of(self, board: Leaderboard) -> ClaimsView | LeaderboardView:
        return self.claims if board.protocol.by_claim else self.table

    def _add_page(self, name: str, view: _View) -> _View:
        """When it is first needed, since each takes a while to build."""
        view.task_requested.connect(self._explain)
        view.task_list.records_wanted.connect(self._fetch_records)
        view.pair.wanted.connect(partial(self._pair, view.pair))
        for chart in (view.chart, view.pair.chart):
            self._painters.append(ChartPainter(chart, lambda: self.board, self.context.worker))
        self.pages.addWidget(view)
        self.page_added.emit(name, view)
        return view

    def _show(self, path: Path, charted: tuple[Leaderboard, dict[str, str]]) -> None:
        board, charts = charted
        self._reading.stop()
        self._pairing.stop()
        self._file = path / BOARD_FILE if is_folder(path) else path
        self.export.setEnabled(True)
        self.boards.setCurrentIndex(self._list(path))
        self.context.settings.setValue("leaderboard", str(path.absolute()))
        self.summary.setText(f"{board.summary}. {board.caution}".strip())
        view = self._view_of(board)
        view.show_board(board)
        if isinstance(view, LeaderboardView):
            view.offer_charts(charts)
        self.pages.setCurrentWidget(view)

    def _with_records(
        self, slot: JobSlot, title: str, work: Callable[[Leaderboard], Any], done: Callback
    ) -> None:
        """A shipped leaderboard's records take a while to read, so that waits until work needs them."""
        view, board, file = self.shown, self.board, self._file
        if board is None:
            return

        def arrive(made: tuple[Leaderboard, object]) -> None:
            if view.board is board and made[0] is not board:
                view.board = made[0]
                view.task_list.take_records(made[0])
            done(made[1])

        slot.start(title, lambda _: (whole := with_records(board, file), work(whole)), arrive)

    def _fetch_records(self) -> None:
        if not self._reading.busy:
            self._with_records(self._reading, "Reading the scores", lambda _: None, lambda _: None)

    def _pair(self, view: PairView) -> None:
        chosen = view.first.currentData(), view.second.currentData(), view.claim, view.budget.currentData()

        def work(board: Leaderboard) -> object:
            from workbench.batch.pairs import compare_rows  # Slow to import.

            return compare_rows(board, *chosen)

        self._with_records(self._pairing, "Comparing", work, view.show_pair)

    def _cannot_pair(self, problem: JobProblem) -> None:
        self.shown.pair.show_pair(None, problem.text)

    def _export_button(self) -> QToolButton:
        made = tool("Export", "The report, tables and figures, as a run writes them", "export")
        made.setMenu(menu := QMenu(made))
        made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        made.setEnabled(False)
        menu.addAction("Everything, into a folder…", self._export_all)
        for files in (BOARD_FILES, CHART_FILES):
            menu.addSeparator()
            for text, name in files.items():
                menu.addAction(text, partial(self._export, name))
        return made

    def _export(self, name: str) -> None:
        view, ending = self.shown, Path(name).suffix
        subject = (view.pair.chart if view.pair.isVisible() else view.chart).subject
        if name in CHART_FILES.values() and subject is None:
            return self.context.notify("There is no chart to export.", error=True)
        if path := dialogs.ask_for_path(self.context, "Export", f"{ending[1:].upper()} (*{ending})", name):
            self._write(path, lambda board: write_export(board, subject, name, path))

    def _export_all(self) -> None:
        def work(folder: Path, board: Leaderboard) -> None:
            from workbench.batch.export.writing import save_leaderboard  # Slow to import.

            save_leaderboard(board, folder)

        if folder := dialogs.ask_for_folder(self.context, "Export into a folder"):
            question = f"{folder.name} already holds a leaderboard. Replace it?"
            if not os.path.lexists(folder / BOARD_FILE) or dialogs.confirm(self.context.window, question):
                self._write(folder, partial(work, folder))

    def _write(self, path: Path, work: Callable[[Leaderboard], None]) -> None:
        """Each export has a slot of its own, so that the next does not cancel it."""
        slot = JobSlot(self.context.worker)

        def done(_: object) -> None:
            slot.deleteLater()
            self.context.notify(f"Exported {path.name}.")

        self._with_records(slot, "Exporting", work, done)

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

        def work(job: WorkerJob) -> tuple[Leaderboard, dict[str, str]]:
            from workbench.batch.running import run_leaderboard  # Slow to import.

            return _charted(run_leaderboard(**options, progress=job.progress, notify=job.deliver))

        def finish(charted: tuple[Leaderboard, dict[str, str]]) -> None:
            self._show(options["out"], charted)
            board = charted[0]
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

    def _explain(self, row: str, origin: Origin) -> None:
        view = self.claims if origin.claim else self.table
        if (board := view.board) is None:
            return
        session, method = self.context.session, method_of(row)
        rom = session.rom if session and session.rom.md5 == origin.rom_md5 and session.has_rom else None

        def work(_: WorkerJob) -> tuple[Any, dict[str, dict[str, Any]]]:
            from workbench.batch.sources import rebuild_question  # Slow to import.

            installed = any(each.id == method for each in list_methods())
            settings = {method: values_of(method, read_entry(row)[1])} if installed else {}
            return rebuild_question(origin, board.protocol, rom), settings

        def show(made: tuple[Any, dict[str, dict[str, Any]]]) -> None:
            task, settings = made
            own = settings.get(method, {})
            protocol = replace(
                with_one_truth(board.protocol), **{it: own.pop(it) for it in ("seed", "budget") if it in own}
            )
            Explainer.of(self.context).open(task, methods=settings, protocol=protocol, parameters=settings)
            if any(each.id == row and each.role != "method" for each in board.claims) and not settings:
                self.context.notify(f"{row} runs only in a leaderboard. Choose methods for this question.")
            elif settings and origin.claim:
                self.context.notify("This is the row's question, at the explainer's own budget and seed.")
            elif not settings and method not in (ORACLE, GRAPH_ORACLE):
                self.context.notify(
                    f"Only the truth is shown. To run {method}, load its plug-in with + under Methods; "
                    "an imported explanation cannot be run again."
                )

        self._fetch.start(f"Playing {origin.game} up to the task", work, show)


def _charted(board: Leaderboard) -> tuple[Leaderboard, dict[str, str]]:
    """With the titles of its charts."""
    from workbench.batch.export.report.figures import titles_of  # Slow to import.

    return board, titles_of(board)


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
