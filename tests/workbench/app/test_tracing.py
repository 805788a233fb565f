"""The graphs, a pixel's provenance and the twin, through the real window."""

import csv
from threading import Event
from xml.etree import ElementTree

import networkx
import numpy as np
import pytest

import workbench as wb
from core.study.method import REGISTRY
from tests.support.hostile import HOSTILE, assert_tame
from workbench.app.common import dialogs
from workbench.evaluation import Evaluator

BALL_X, BALL_VX = 49, 58
pytestmark = pytest.mark.usefixtures("on_the_ball")


def enter(user, workspace):
    explainer = user.panels["graphs"].explainer
    explainer.choices.methods, explainer.choices.horizon = [], 2
    user.window.workspaces.switch_to(workspace)
    user.qtbot.waitUntil(lambda: explainer.current.task is not None, timeout=60_000)
    user.settle()


@pytest.fixture
def graphs(user):
    enter(user, "Graph")
    return user.panels["graphs"]


@pytest.fixture
def why(user):
    """With the ball clicked."""
    enter(user, "Trace")
    panel = user.panels["why"]
    x, y = panel.explainer.current.tracked.sprite.centre
    user.click(panel.screen, panel.screen.to_widget(x, y).toPoint())
    return panel


def pick(user, box, text):
    box.setCurrentText(text)
    assert box.currentText() == text
    user.settle()


def export(panel, path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: path)
    next(it for it in panel.export.menu().actions() if path.suffix[1:] in it.text().lower()).trigger()
    return path


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_exports_show_a_names_control_characters(user, tmp_path, monkeypatch):
    user.context.do(lambda debugger: debugger.names.rename(BALL_X, HOSTILE))
    enter(user, "Graph")
    graphs = user.panels["graphs"]
    assert_tame(export(graphs, tmp_path / "g.csv", monkeypatch).read_text("utf-8-sig"))
    assert_tame(
        *dict(
            networkx.read_graphml(export(graphs, tmp_path / "g.graphml", monkeypatch)).nodes("label")
        ).values()
    )
    assert_tame(*ElementTree.parse(export(graphs, tmp_path / "g.svg", monkeypatch)).getroot().itertext())


def test_the_scores_and_the_exports_are_the_oracles(user, graphs, tmp_path, monkeypatch):
    pick(user, graphs.truth, "The protocol's values")
    task, comparison = graphs.explainer.current.task, graphs.result.comparison
    score = wb.Oracle(task).score(wb.explain("connectomics", task, lag=2))
    assert comparison.f1 == pytest.approx(score.beside["effect_f1"])
    assert f"F1 {comparison.f1:.2f}" in graphs.key.text
    rows = rows_of(export(graphs, tmp_path / "g.csv", monkeypatch))
    assert {kind: [row["kind"] for row in rows].count(kind) for kind in graphs.key.key} == comparison.counts
    assert comparison.counts["real"] > comparison.counts["unfounded"] == 0
    read = networkx.read_graphml(export(graphs, tmp_path / "g.graphml", monkeypatch))
    assert read.number_of_edges() == len(rows)
    assert read.nodes[str(BALL_X)]["label"] == "ball_x"
    assert read.edges[str(BALL_VX), str(BALL_X)]["kind"] == "right"
    assert graphs.diagram.drawing.nodes[0].name in export(graphs, tmp_path / "g.svg", monkeypatch).read_text(
        "utf-8"
    )
    assert export(graphs, tmp_path / "g.png", monkeypatch).read_bytes().startswith(b"\x89PNG")
    assert user.window.workspaces.docks["graphs"].widget().horizontalScrollBar().maximum() == 0


def test_a_graph_starts_from_a_few_edges_and_its_key_is_never_cut(user, graphs):
    def drawn():
        graphs.frame.grab()
        return len(graphs.diagram.drawing.arrows), len(graphs.frame.drawing.arrows)

    assert (drawn(), graphs.fewer.isEnabled()) == ((6, 6), False)
    user.click(graphs.more)
    assert min(drawn()) > 6
    user.click(graphs.fewer)
    assert drawn() == (6, 6)
    graphs.key.setFixedWidth(520)
    user.qtbot.waitUntil(lambda: graphs.key.height() >= graphs.key.boxes()[-1].bottom())
    assert all(0 <= box.left() < box.right() <= 520 for box in graphs.key.boxes())


def test_a_cell_is_focused_and_a_true_edge_leads_to_its_code(user, graphs):
    while graphs.more.isEnabled() and BALL_X not in {each.cause for each in graphs.diagram.drawing.nodes}:
        user.click(graphs.more)
    node = next(each for each in graphs.diagram.drawing.nodes if each.cause == BALL_X)
    user.click(graphs.diagram, node.box.center().toPoint())
    assert graphs.focus.chosen == user.context.selected_cell == BALL_X
    arrows = graphs.diagram.drawing.arrows
    assert all(BALL_X in edge[:2] for edge in arrows)
    path = next(path for edge, path in arrows.items() if edge[:2] == (BALL_VX, BALL_X))
    user.click(graphs.diagram, path.pointAtPercent(0.1).toPoint())
    code = wb.Oracle(graphs.explainer.current.task).graph(2, "dataflow").instructions(BALL_VX, BALL_X)
    disassembly, addresses = user.panels["disassembly"].code, [each.address for each in code]
    first = disassembly.selected
    assert first.target == 0x80 + BALL_VX
    user.click(graphs.instructions.steps[1])
    assert disassembly.selected.address == addresses[addresses.index(first.address) + 1]

    pick(user, graphs.layout, "Matrices")
    user.click(graphs.matrices, graphs.matrices.square(2, BALL_VX, BALL_X).center().toPoint())
    assert disassembly.selected == first


def test_the_graph_on_the_frame_follows_play(user, graphs, qtbot):
    graphs.frame.grab()
    x, y = graphs.frame.anchors[BALL_X]
    assert graphs.explainer.current.tracked.sprite.distance(x, y) <= 2
    assert BALL_X in {node.cause for node in graphs.frame.drawing.nodes}
    user.context.set_playing(True)
    qtbot.waitUntil(lambda: graphs.study.task.state.frame > 84, timeout=60_000)
    assert (graphs.result.request.truth, graphs.result.request.lag) == ("dataflow", 2)
    assert graphs.heading.warning == "Live"
    assert graphs.frame.anchors.get(BALL_X) != (x, y)
    user.context.set_playing(False)
    user.settle()
    assert graphs.study.task.state.frame == user.debugger.position.frame
    assert "Connectomics by stimulation against the true effects" in graphs.heading.text

    graphs.explainer.questions.set_following(False)
    user.trigger("frame")
    assert graphs.heading.warning.startswith("Stale")
    user.click(graphs.again)
    assert graphs.heading.warning == ""


def test_graphs_are_saved_and_not_recovered_again(user, graphs, new_user, tmp_path, monkeypatch):
    scores = graphs.key.text
    pick(user, graphs.truth, "Data flow")
    assert graphs.key.text != scores
    monkeypatch.setattr(dialogs, "ask_for_path", lambda *_: tmp_path / "pong.h5")
    user.trigger("save")
    monkeypatch.setattr(Evaluator, "explain", lambda *_, **__: pytest.fail("It was run again."))
    later = new_user()
    later.open(tmp_path / "pong.h5")
    enter(later, "Graph")
    pick(later, later.panels["graphs"].truth, "Its own truth")
    assert later.panels["graphs"].key.text == scores


def test_a_graph_method_can_be_cancelled_and_fails_alone(user, qtbot):
    started, released = Event(), Event()

    @wb.method("shaky", access=wb.Access.NONE)
    def shaky(subject) -> wb.Graph:
        started.set()
        while not released.wait(0.01):
            subject.progress(0)
        raise ValueError("no luck")

    try:
        enter(user, "Graph")
        graphs = user.panels["graphs"]
        graphs.method.setCurrentText("Shaky")
        qtbot.waitUntil(started.is_set, timeout=60_000)
        user.context.worker.jobs[-1].cancel()
        user.settle()
        assert graphs.diagram.hint == "Cancelled."
        released.set()
        user.click(graphs.again)
        assert "no luck" in graphs.heading.warning
        assert {edge.kind for edge in graphs.diagram.drawing.arrows} == {"true"}
    finally:
        released.set()
        del REGISTRY["shaky"]


def test_a_pixels_steps_lead_to_code_and_cells(user, why, tmp_path, monkeypatch):
    assert "it shows the ball" in why.heading.text
    tree, chains = why.tree, why.result.provenance.chains
    step = next(chain for chain in chains if chain.role == "position").steps[0]
    row = [fields[1].text for fields in tree.sections[-1].rows].index(step.text)
    at = tree.model().index(row, 1, tree.model().index(len(chains) - 1, 0))
    tree.scrollTo(at)
    user.click(tree.viewport(), tree.visualRect(at).center())
    assert user.panels["disassembly"].code.selected.address == step.address

    user.click(why.find)
    found = [fields[1].link.index for fields in tree.sections[0].rows]
    assert {BALL_X, BALL_VX} <= set(found)
    at = tree.model().index(found.index(BALL_VX), 1, tree.model().index(0, 0))
    tree.scrollTo(at)
    user.click(tree.viewport(), tree.visualRect(at).center())
    assert user.context.selected_cell == BALL_VX
    assert step.text in [row["instruction"] for row in rows_of(export(why, tmp_path / "p.csv", monkeypatch))]
    for id in ("why", "twin", "ram"):
        assert user.window.workspaces.docks[id].widget().horizontalScrollBar().maximum() == 0, id


def test_the_twin_stands_beside_the_exact_difference(user, why, tmp_path, monkeypatch):
    twin, task = user.panels["twin"], why.explainer.current.task
    user.qtbot.waitUntil(lambda: twin.result is not None, timeout=60_000)
    assert (twin.cause.chosen, twin.result.cause) == (None, wb.Cause.ram(49))
    user.click_cell(BALL_X)
    assert "d(screen)/d(ball_x)" in twin.heading.text
    assert twin.result.agreement > 0.9
    pick(user, twin.step, "Step +1")
    rows = [row for row in rows_of(export(twin, tmp_path / "t.csv", monkeypatch)) if float(row["exact"])]
    pixel = wb.Oracle(task.replace(output=wb.Pixel(int(rows[0]["x"]), int(rows[0]["y"]))))
    assert float(rows[0]["exact"]) == pixel.effect(BALL_X, int(task.values[BALL_X]) + 1)
    pick(user, twin.rule, "Content rule")
    assert not np.any(twin.result.twin), "A position reaches the screen by timing alone."


def test_going_back_to_a_workspace_brings_no_other_panels(user, graphs):
    workspaces = user.window.workspaces
    for name in ("Trace", "Graph"):
        workspaces.switch_to(name)
    user.settle()
    assert {id for id, dock in workspaces.docks.items() if dock.isVisible()} == {"graphs", "disassembly"}


def test_the_trace_starts_on_the_object_that_is_asked_about_and_follows_it(user):
    enter(user, "Trace")
    why = user.panels["why"]
    assert "it shows the ball" in why.heading.text
    x, y, width, _ = why.explainer.current.tracked.sprite.box
    why.explainer.questions.ask_at(x + width + 2, y)
    user.settle()
    assert "it shows the ball" in why.heading.text
    user.play(10)
    assert "it shows the ball" in why.heading.text
    assert why.result.provenance.x == pytest.approx(why.explainer.current.tracked.sprite.centre[0], abs=1)


def test_the_graph_methods_are_listed_in_a_game_that_has_never_paused(user, qtbot):
    graphs = user.panels["graphs"]
    graphs.explainer.choices.methods = []
    user.context.set_playing(True)
    user.window.workspaces.switch_to("Graph")
    qtbot.waitUntil(lambda: graphs.result is not None, timeout=60_000)
    assert graphs.method.currentText() == "Connectomics by stimulation"
    user.context.set_playing(False)
