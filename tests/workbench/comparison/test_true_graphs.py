import pytest

import workbench as wb
from workbench.app.panels.tracing.graphing import GraphRequest, find_graphs
from workbench.comparison.edges import compare_graph
from workbench.comparison.sprites import sprites

BALL_Y, BALL_VY = 54, 56


def pong(frames, horizon, causes=None):
    console = wb.Console("pong")
    for _ in range(frames):
        console.step()
    task = wb.Task(console, [0] * horizon)
    return task.replace(causes=causes) if causes else task


@pytest.mark.parametrize(("method", "truth"), [("connectomics", "any"), ("correlations", "play")])
def test_a_method_meets_the_truth_that_the_wiring_claim_marks_it_on(method, truth):
    task = pong(80, 2, [11, 13, 14, 21, 49, 50, BALL_Y, BALL_VY, 58])
    graph, oracle, study = wb.explain(method, task), wb.Oracle(task), wb.Study(task)
    comparison, met = compare_graph(study, graph, graph.lag, wb.load_protocol(), oracle)
    assert (met, comparison.average_precision) == (truth, pytest.approx(oracle.score(graph, "claims").value))
    assert (comparison.counts["unfounded"] == 0) == (method == "connectomics")
    assert not study.truths, "A study is reopened under the protocol of its last truth."


@pytest.mark.parametrize("frames", [79, 105, 183])
def test_the_balls_cells_stand_on_the_ball_and_not_on_the_paddle_that_follows_it(frames):
    task = pong(frames, 15)
    request = GraphRequest("", {}, "dataflow", 1, wb.load_protocol())
    anchors = find_graphs(wb.Study(task), request, wb.Oracle(task), lambda _: None).anchors
    ball = next(each for each in sprites(task.replace(actions=[0])) if each.object == "BL")
    assert max(ball.distance(*anchors[cell]) for cell in (BALL_Y, BALL_VY)) <= 2
