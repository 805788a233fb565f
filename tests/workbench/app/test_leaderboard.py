from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QMessageBox

from core.reporting.leaderboard import load_leaderboard
from core.study.protocol import load_protocol
from core.study.results import Score
from core.study.study import Study
from oracle.oracle import Oracle
from tests.support.boards import STANDARD, record
from tests.support.claim_boards import claims_board
from tests.support.processes import PATIENCE, has_ended, stuck_plugin
from widgets.common.theme import DARK, LIGHT, apply_theme, theme
from workbench.app.common import dialogs
from workbench.app.explainer.explainer import Explainer
from workbench.app.panels.scoring import leaderboard
from workbench.batch import running, sources
from workbench.batch.aggregation import aggregate
from workbench.batch.export.writing import write_leaderboard
from workbench.evaluation import Evaluator

BOARD = aggregate(
    [
        record("lime", "a", 0.75),
        record("lime", "<b>", -0.25),
        record("rise", "a", 0.125),
        replace(record("rise", "<b>", None), score=None, error="It broke."),
    ],
    STANDARD,
)


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    (folder := tmp_path / "shipped").mkdir()
    monkeypatch.setattr(leaderboard, "SHIPPED", folder)
    return folder


def panel_of(user):
    user.window.workspaces.switch_to("Score")
    return user.show("leaderboard")


def texts(table):
    model = table.model()
    return [[model.index(y, x).data() for x in range(model.columnCount())] for y in range(model.rowCount())]


def click(user, table, row, column):
    user.click(table.viewport(), table.visualRect(table.model().index(row, column)).center())


def test_a_folder_is_shown_sorted_and_remembered(new_user, shipped, tmp_path, monkeypatch):
    write_leaderboard(BOARD, tmp_path)
    user = new_user()
    panel = panel_of(user)
    assert panel.empty.isVisible()
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path)
    user.click(panel.browse)
    view = panel.table
    assert [(row[3], row[-1]) for row in texts(view.ranking)] == [("0.250", "0 of 2"), ("0.062", "1 of 2")]
    view.tabs.setCurrentWidget(view.by_game)
    view.by_game.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    assert texts(view.by_game) == [["map", "0.125", "0.000"], ["map", "0.750", "-0.250"]]
    assert [view.by_game.model().headerData(at, Qt.Orientation.Vertical) for at in (0, 1)] == ["RISE", "LIME"]
    click(user, view.by_game, 0, 2)
    assert not view.tasks.isColumnHidden(3)
    assert texts(view.tasks) == [["<b>", "0", "position", "–", "–", "–", "position — It broke."]]

    panel.open(shipped)
    user.settle()
    assert "Choose the folder that a run has written" in user.window.findChild(QMessageBox, "error").text()
    later = leaderboard.LeaderboardPanel(user.context)
    later.refresh()
    user.settle()
    assert view.board == later.table.board == BOARD


def test_a_shipped_leaderboard_is_shown_at_first_and_needs_no_records(new_user, shipped):
    for name in ("published", "standard"):
        (shipped / f"{name}.json").write_text(BOARD.to_json())
    user = new_user()
    panel = panel_of(user)
    assert (panel.boards.currentText(), panel.empty.isVisible()) == ("standard (included)", False)
    assert [panel.boards.itemText(at) for at in (0, 1)] == ["standard (included)", "published (included)"]
    panel.table.tabs.setCurrentIndex(1)
    click(user, panel.table.ranking, 0, 3)
    assert [row[0] for row in texts(panel.table.tasks)] == ["a", "<b>"]
    assert [at for at in range(7) if panel.table.tasks.isColumnHidden(at)] == [3, 4, 5]


def test_every_leaderboard_that_really_ships_is_offered_and_opens(new_user):
    user, paths = new_user(), list(leaderboard.SHIPPED.glob("*.json"))
    panel = panel_of(user)
    assert panel.boards.count() == len(paths) > 0
    assert panel.claims.isVisible()
    for path in paths:
        panel.boards.activated.emit(panel.boards.findText(f"{path.stem} (included)"))
        user.settle()
        if (board := load_leaderboard(path)).protocol.by_claim:
            claim = panel.claims.claim.currentText()
            titles = {row.title for row in board.claims if row.claim == claim}
            assert {row[0] for row in texts(panel.claims.table)} == titles
        else:
            assert [row[0] for row in texts(panel.table.ranking)] == [row.title for row in board.methods]


def test_a_run_under_claims_has_a_table_for_each_claim_and_no_other(new_user, shipped):
    (shipped / "standard.json").write_text(BOARD.to_json())
    (shipped / "claims.json").write_text(claims_board().to_json())
    user = new_user()
    panel = panel_of(user)
    panel.boards.activated.emit(panel.boards.findText("claims (included)"))
    user.settle()
    view = panel.claims
    assert (view.isVisible(), panel.table.isVisible()) == (True, False)
    first, second, flagged, *_ = texts(view.table)
    assert first[:4] == ["Occlusion", "intervention", "0.250", "0.775"]
    assert (first[5], first[6][:6], second[-1]) == ("1", "-0.125", "1 of 4")
    assert (flagged[1], flagged[5]) == ("flagged", "–")
    view.claim.setCurrentText("slope")
    view.claim.activated.emit(view.claim.currentIndex())
    assert view.question.text() == "What does one step of each cause do?"
    assert texts(view.table)[2][:4] == ["Saliency (exact)", "gradient", "–", "1.000"]
    view.show_board(replace(claims_board(), claims=()))
    assert (view.question.text(), texts(view.table)) == ("No task of this run has a mark.", [])
    panel.boards.activated.emit(panel.boards.findText("standard (included)"))
    user.settle()
    assert (view.isVisible(), panel.table.isVisible()) == (False, True)


def test_a_new_run_takes_claims_and_a_seed(new_user, shipped, monkeypatch):
    asked = {}
    monkeypatch.setattr(running, "run_leaderboard", lambda **options: asked.update(options) or claims_board())
    user = new_user()
    panel = panel_of(user)
    dialog = panel.dialog
    assert dialog.options()["seed"] is None
    dialog.protocol.setCurrentText("claims")
    for seed in ("x", "-1", str(2**32)):
        dialog.seed.setText(seed)
        assert dialog.cost.text().startswith("The seed")
        assert not dialog.start.isEnabled()
    dialog.seed.setText(str(2**32 - 1))
    dialog.start.click()
    user.settle()
    assert (asked["protocol"], asked["seed"]) == ("claims", 2**32 - 1)
    assert panel.claims.isVisible()


@pytest.mark.parametrize("last", ["gone", "x" * 300], ids=["gone", "out of reach"])
def test_a_remembered_leaderboard_that_is_lost_gives_way_to_one_that_ships(new_user, shipped, tmp_path, last):
    (shipped / "standard.json").write_text(BOARD.to_json())
    user = new_user()
    user.context.settings.setValue("leaderboard", str(tmp_path / last))
    assert panel_of(user).boards.currentText() == "standard (included)"
    assert user.window.findChild(QMessageBox, "error") is None


def test_a_new_run_starts_small_and_says_how_long_it_is(new_user, shipped):
    panel = panel_of(new_user())
    panel.new_run.click()
    dialog = panel.dialog
    assert dialog.cost.text().startswith("8 jobs")  # Five methods, naive saliency and the two oracles.
    dialog.games.setText("core")
    dialog.states.setValue(2)
    assert dialog.cost.text().startswith("96 jobs")
    assert "long run" not in dialog.cost.text()
    dialog.games.setText("study")
    dialog.methods.clear()
    dialog.cores.setValue(1)
    assert dialog.cost.text().endswith("\nThis is a long run. Allow 24 minutes to 4 hours on 1 core.")
    assert dialog.options()["time_limit"] is None
    dialog.time_limit.setValue(90)
    assert dialog.options()["time_limit"] == 90
    dialog.methods.setText("limes")
    assert "did you mean 'lime'" in dialog.cost.text()
    assert not dialog.start.isEnabled()


def test_a_run_is_cancelled_and_resumed_and_its_cell_opens_with_the_same_score(new_user, shipped, tmp_path):
    (protocol := tmp_path / "short.toml").write_text(
        'horizon = 2\nswaps = 20\nbeside = []\noutputs = ["ram"]'
    )
    user = new_user()
    panel = panel_of(user)
    panel.dialog.games.setText("pong")
    panel.dialog.methods.setText("random")
    panel.dialog.protocol.setCurrentText(str(protocol))
    panel.dialog.folder.setText(str(tmp_path / "out"))

    def start():
        panel.new_run.click()
        panel.dialog.start.click()
        assert (panel.progress.isVisible(), panel.new_run.isEnabled()) == (True, False)

    start()
    user.qtbot.waitUntil(lambda: user.context.worker.jobs[0].share is not None, timeout=180_000)
    user.click(panel.cancel)
    assert (panel.table.board, panel.progress.isVisible()) == (None, False)
    start()
    user.settle()
    assert (tmp_path / "out/report.html").is_file()

    view = panel.table
    view.tabs.setCurrentWidget(view.by_game)
    place, row = next(each for each in enumerate(view.board.methods) if each[1].id == "random")
    click(user, view.by_game, place, 1)
    user.qtbot.keyClick(view.by_game, Qt.Key.Key_Return)
    user.settle()
    explainer = Explainer.of(user.context)
    assert user.window.workspaces.name == "Explain"
    assert row.F
    assert pytest.approx(row.F) == explainer.answers.results["random"].finding.score.F


def test_cancel_kills_a_method_that_is_stuck_in_c(new_user, shipped, tmp_path):
    user = new_user()
    panel = panel_of(user)
    with stuck_plugin(tmp_path) as stuck:
        panel.dialog.methods.setText("stuck")
        panel.dialog.protocol.setCurrentText("published")
        panel.dialog.folder.setText(str(tmp_path / "out"))
        panel.new_run.click()
        panel.dialog.start.click()
        user.qtbot.waitUntil(lambda: bool(stuck()), timeout=1000 * PATIENCE)
        user.click(panel.cancel)
        assert (panel.new_run.isEnabled(), has_ended(stuck()[0])) == (True, True)


def test_a_task_is_scored_as_on_its_leaderboard_whatever_the_user_has_chosen(user, shipped, monkeypatch):
    explainer = Explainer.of(user.context)
    explainer.choices.methods, explainer.choices.horizon = ["occlusion", "random"], 2
    explainer.choices.parameters["occlusion"] = {"donors": 2}
    user.trigger("explain")
    task, own, kept = explainer.current.task, explainer.answers.findings(), [*user.context.studies]
    protocol = replace(STANDARD, seed=7, swaps=20, parameters={"occlusion": {"donors": 1}})
    monkeypatch.setattr(sources, "rebuild_question", lambda *_: task)  # As from this very session.
    view = panel_of(user).table
    view.show_board(replace(BOARD, protocol=protocol))

    for method in ("occlusion", "random"):
        view.task_requested.emit(method, BOARD.tasks[0])
        user.settle()
        shown, expected = (
            explainer.answers.results[method].finding,
            Evaluator(protocol, Oracle(task)).explain(Study(task), method),
        )
        assert explainer.choices.methods == [method]
        assert shown.explanation.values.tolist() == expected.values.tolist()
        score = Oracle(task).score(expected, protocol)
        assert (shown.score.F, shown.score.S, shown.score.M) == (score.F, score.S, score.M)
    view.task_requested.emit("mine", BOARD.tasks[0])
    user.settle()
    assert "load its plug-in" in user.message
    assert list(explainer.answers.findings()) == ["oracle"]

    explainer.questions.ask_here()
    user.settle()
    assert (explainer.choices.protocol, explainer.choices.parameters) == (
        load_protocol(),
        {"occlusion": {"donors": 2}},
    )
    assert (explainer.answers.findings(), user.context.studies) == (own, kept)


def test_a_published_task_of_another_game_says_what_it_is(user):
    view, explainer = panel_of(user).table, Explainer.of(user.context)
    view.show_board(board := load_leaderboard(leaderboard.SHIPPED / "published.json"))
    pixels, cell = (each for each in board.tasks if each.game == "alien")
    view.task_requested.emit("occlusion", cell)
    user.settle()
    comparison = user.show("comparison")
    assert [bar.name for bar in comparison.panes["oracle"].card.bars] == ["rocket.xy (60)"]  # Its own cell.
    view.task_requested.emit("occlusion", pixels)
    user.settle()
    truth = comparison.panes["oracle"].card
    assert explainer.answers.results["occlusion"].finding.explanation.baseline == "zero"
    assert "+17 and 0" in truth.notes[-1]
    assert [bar.name for bar in truth.bars[:2]] == ["player.xy (52)", "player.xy (45)"]
    assert comparison.here.text() == "Back to Pong"
    user.open("breakout")
    assert explainer.choices.methods == ["occlusion", "saliency", "tuning"]


def test_a_swept_row_opens_with_its_method_and_settings(user, shipped, monkeypatch):
    explainer = Explainer.of(user.context)
    explainer.choices.methods, explainer.choices.horizon = [], 2
    user.trigger("explain")
    task = explainer.current.task
    monkeypatch.setattr(sources, "rebuild_question", lambda *_: task)
    view = panel_of(user).table
    view.show_board(replace(BOARD, protocol=replace(STANDARD, swaps=20)))
    view.task_requested.emit("occlusion:donors=2:budget=300:seed=5", BOARD.tasks[0])
    user.settle()
    shown = explainer.answers.results["occlusion"].finding.explanation
    assert (shown.parameters["donors"], shown.seed) == (2, 5)
    assert 0 < shown.cost.frames <= 300


def drawn(user, chart, ground):
    user.qtbot.waitUntil(
        lambda: not chart.image.isNull() and chart.image.pixelColor(1, 1) == QColor(ground), timeout=60_000
    )


def test_the_chart_follows_the_theme_and_two_rows_are_compared(new_user, shipped, tmp_path):
    write_leaderboard(BOARD, tmp_path)
    user = new_user()
    panel, before = panel_of(user), theme()
    panel.open(tmp_path / "leaderboard.json")  # Its records are fetched when they are needed.
    try:
        for colours in (DARK, LIGHT):
            apply_theme(colours)
            drawn(user, panel.table.chart, colours.panel)
    finally:
        apply_theme(before)
    pair = panel.table.pair
    panel.table.tabs.setCurrentWidget(pair)
    drawn(user, pair.chart, before.panel)
    assert {game: it.difference for game, it in pair.pair.games.items()} == {"a": 0.625, "<b>": -0.25}
    assert pair.summary.text().startswith("LIME and RISE are not told apart: +0.188")
    pair.second.setCurrentIndex(0)
    pair.second.activated.emit(0)
    user.settle()
    assert (pair.chart.hint, pair.summary.text()) == ("Choose two different rows.", "")


def test_an_undefined_score_is_neither_a_failure_nor_0(new_user, shipped):
    view = panel_of(new_user()).table
    view.show_board(aggregate([replace(record("lime", "a", 0), score=Score(None, None, None))], STANDARD))
    assert texts(view.ranking)[0][3:8] == ["–", "–", "–", "–", "undefined"]


def test_the_exports_are_the_files_of_a_run(new_user, shipped, tmp_path, monkeypatch):
    (run := tmp_path / "run").mkdir()
    write_leaderboard(BOARD, run)
    user = new_user()
    panel = panel_of(user)
    panel.open(run)
    user.settle()
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *asked: tmp_path / asked[-1])
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path / "all")
    for action in panel.export.menu().actions():
        action.trigger()
    user.settle()
    same = {name: name for name in ("report.html", "leaderboard.csv", "records.csv", "leaderboard.md")}
    same |= {f"chart.{kind}": f"paper/figure-map.{kind}" for kind in ("pdf", "svg", "csv")}
    for name, written in (same | {"all/report.html": "report.html"}).items():
        assert (tmp_path / name).read_bytes() == (run / written).read_bytes(), name
    assert (run / "paper/table-map.tex").read_bytes() in (tmp_path / "tables.tex").read_bytes()
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
