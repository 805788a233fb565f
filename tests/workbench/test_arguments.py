"""What users pass to the public functions: the forms that they have at hand, and their ordinary mistakes."""

import numpy as np
import pytest
import torch

import workbench as wb

BALL = wb.Label(49, "ball_x")


@pytest.fixture(scope="module")
def task():
    console = wb.Console("pong")
    for _ in range(100):
        console.step()
    return wb.Task(console, [0] * 2, wb.ObjectX("BL"), causes=[49, 54, 58])


def explain_with(function, task):
    return wb.Method("mine", "Mine", "custom", wb.Access.NONE, "", 1, (), function).explain(task)


MISTAKES = {
    "file is named by": [
        lambda task: wb.load_labels(None),
        lambda task: wb.save_labels([BALL], None),
        lambda task: wb.load_plugin(3),
        lambda task: wb.load_session(None),
        lambda task: wb.save_session(wb.Session(task.rom), None),
        lambda task: wb.load_protocol(None),
        lambda task: wb.load_leaderboard(None),
        lambda task: wb.Graph(np.eye(2)).to_graphml(None),
        lambda task: wb.run_leaderboard("unused", sessions=[3]),
    ],
    "must be a Session": [lambda task: wb.save_session(task, "unused.h5")],
    "a list with one for each frame": [lambda task: task.replace(actions="NOOP")],
    "`progress` is a function": [
        lambda task: wb.explain("random", task, progress=True),
        lambda task: wb.explain_each("random", [task], progress=True),
        lambda task: wb.Oracle(task).effects(progress=True),
        lambda task: wb.Oracle(task).footprints(progress=True),
        lambda task: wb.Oracle(task).graph(progress=True),
        lambda task: wb.Oracle(task).truth(progress=True),
        lambda task: wb.check_labels("pong", progress=True),
        lambda task: wb.discover_labels("pong", progress=True),
        lambda task: wb.record("pong", progress=True),
        lambda task: wb.run_leaderboard("unused", progress=True),
        lambda task: wb.run_units(progress=True),
    ],
    "must be an array of numbers": [
        lambda task: wb.Attribution("abc"),
        lambda task: wb.Graph(None),
        lambda task: wb.Extra("bars", {"a": 1}),
        lambda task: wb.Oracle(task).footprints().overlay("a"),
    ],
    "did you mean 'slope'": [lambda task: wb.Attribution([1], kind="slop")],
    "did you mean 'lines'": [lambda task: wb.Extra("line", [1])],
    r"'matrix' cannot have the shape \(1,\)": [lambda task: wb.Extra("matrix", [1])],
    "must be square": [lambda task: wb.Graph(np.ones((2, 3)))],
    "lag must be from 1": [lambda task: wb.Graph(np.eye(2), lag=0)],
    "named by an id": [lambda task: wb.explain(task, "random")],
    "number of threads": [lambda task: wb.explain("random", task, threads=0)],
    "a State or numbers, not None": [lambda task: wb.Oracle(task).effects(None)],
    "not as 'mine.csv'": [lambda task: wb.check_labels("pong", "mine.csv")],
    "use --games pong": [lambda task: wb.run_leaderboard("unused", sessions=["pong"])],
    "called 'pnog'": [lambda task: wb.run_leaderboard("unused", games="pnog", methods="random")],
    "whole numbers from 0 to 255, not 0.5": [lambda task: explain_with(lambda s: s.alone([0.5] * 3), task)],
    "Only a button takes a frame": [lambda task: wb.Twin(task).screen_derivative(49, frame=1)],
    "parameter baseline must be": [lambda task: wb.explain("occlusion", task, baseline=np.full(128, 0.5))],
}


@pytest.mark.parametrize(("words", "mistake"), [(w, m) for w, some in MISTAKES.items() for m in some])
def test_a_mistake_gets_one_short_sentence(task, words, mistake):
    with pytest.raises(wb.WorkbenchError, match=words) as raised:
        mistake(task)
    assert len(str(raised.value)) < 160


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "mine.toml").write_text("horizon = 4")
    wb.save_labels([BALL], "~/mine.csv")
    wb.Graph([[0, 1], [0, 0]]).to_graphml("~/mine.graphml")
    assert wb.load_labels("~/mine.csv") == wb.load_labels(tmp_path / "mine.csv") == [BALL]
    assert "<edge" in (tmp_path / "mine.graphml").read_text("utf-8")
    assert wb.load_protocol("~/mine.toml").horizon == 4


def test_a_lone_item_is_a_list_of_one(task, tmp_path):
    wb.save_labels(BALL, tmp_path / "one.csv")
    assert wb.load_labels(tmp_path / "one.csv") == [BALL]
    assert [each.task for each in wb.explain_each("random", task)] == [task]


def test_a_listed_method_can_be_run(task):
    method = wb.list_methods()[-1]
    assert wb.explain(method, task).method == method.id


def test_a_batch_of_one_from_torch_is_an_attribution(task):
    weights = torch.tensor([[3.0, 0.0, 1.0]], requires_grad=True) * 2
    oracle = wb.Oracle(task)
    assert oracle.score(wb.Attribution(weights)) == oracle.score(wb.Attribution(np.array([6.0, 0, 2])))
    assert np.array_equal(oracle.footprints().overlay(weights), oracle.footprints().overlay([6, 0, 2]))
    assert explain_with(lambda subject: weights, task).values.tolist() == [6, 0, 2]


def test_the_twin_takes_its_own_values_as_one_row(task):
    twin = wb.Twin(task)
    assert np.array_equal(twin.screen_derivative(49, twin.values), twin.screen_derivative(49))
    assert np.array_equal(twin.ram_gradients(twin.values), twin.ram_gradients())
    x = twin.values.requires_grad_()
    wb.Twin(task, "deeplift", baseline=twin.values - torch.tensor([2, 0, 0]))(x).backward()
    assert x.grad[0, 0] == 1


@pytest.mark.parametrize("zeros", [np.zeros(3), torch.zeros(3), torch.zeros(1, 3)])
def test_a_baseline_may_be_an_array_of_floats(task, zeros):
    assert wb.explain("occlusion", task, baseline=zeros).parameters["baseline"] == [0, 0, 0]


def test_one_line_may_be_given_as_a_list():
    assert wb.Extra("lines", [1, 2]).values.tolist() == [[1, 2]]


def test_a_lone_cause_is_a_list_of_one(task):
    assert task.replace(causes=49).causes == (wb.Cause.ram(49),)
