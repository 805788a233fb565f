"""A cell's name serves wherever its index does."""

import pickle

import pytest

import workbench as wb
from core.vcs.debugger import play


@pytest.fixture
def console():
    console = wb.Console("rally")
    for _ in range(60):
        console.step(wb.Action.FIRE)
    return console


def test_a_task_by_names_is_the_task_by_indices(console):
    task = wb.Task(console, [0] * 2, wb.RamByte("ball_x"), ["ball_dx", "Paddle X", "$87", "score+1"])
    assert task == wb.Task(console, [0] * 2, wb.RamByte(1), [3, 0, 7, 6])
    assert task.replace(causes="ball_y").causes == (wb.Cause.ram(2),)
    oracle, subject = wb.Oracle(task), wb.Subject(task, wb.Access.INTERVENE)
    assert oracle.effect("ball_x", 100) == oracle.effect(1, 100) != 0
    assert subject.rerun([[100]], causes=["ball_x"]) == task.rerun([[100]], [1]).y
    assert oracle.effects_on([wb.RamByte("ball_y")], "zero")[0].task.output == wb.RamByte(2)
    flow = wb.Oracle(task.replace(causes=[1, 3])).graph(kind="dataflow")
    assert flow.kinds("ball_dx", "ball_x") == flow.kinds(3, 1) != ()


def test_a_console_takes_names(console):
    console.poke("ball_x", 90), console.clamp("ball_y", 30), console.set("lives", 2)
    assert (console.ram[1], console.clamps, console.get("lives")) == (90, {2: 30}, 2)
    console.release("ball_y")
    assert console.clamps == {}


def test_published_labels_are_names_too():
    assert wb.Task(wb.Console("pong"), causes=["ball_x"]).causes == (wb.Cause.ram(49),)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("bal_x", "did you mean 'ball_x'"),
        ("RIGHT_WALL", "is a constant"),
        ("", "no cell called"),
        ("$20", "not in RAM"),
    ],
)
def test_an_unknown_name_is_refused(console, name, words):
    for mistake in (lambda: console.poke(name, 1), lambda: wb.Task(console, output=wb.RamByte(name))):
        with pytest.raises(wb.WorkbenchError, match=words):
            mistake()


def test_a_game_with_no_names_says_so(console):
    with pytest.raises(wb.WorkbenchError, match="has no labels or symbols"):
        wb.Console(console.rom.image[:-1] + b"\x01").poke("ball_x", 1)


def test_a_shared_name_is_refused_and_shown_with_its_index(console, monkeypatch):
    (names := play.names_for(console.rom)).known = {100: "enemy_x", 101: "enemy_x"}
    monkeypatch.setattr(play, "names_for", lambda _rom: names)
    with pytest.raises(wb.WorkbenchError, match=r"several cells .* \$E4 \(100\), \$E5 \(101\)"):
        console.poke("enemy_x", 1)
    shown = wb.Attribution([1, 2], task=wb.Task(console, causes=[100, 101])).to_frame()
    assert list(shown["name"]) == ["enemy_x (100)", "enemy_x (101)"]


def test_a_cause_by_name_is_looked_up_where_it_is_used(console):
    ball = wb.Cause.ram("ball_x")
    task = wb.Task(console, [0] * 3, wb.RamByte(1), [ball, wb.Cause.ram("$83")])
    assert task.causes == (wb.Cause.ram(1), wb.Cause.ram(3))
    assert task.chosen([ball.at(2)]) == (wb.Cause.ram(1).at(2),)
    assert wb.Oracle(task).effect(ball, 100) == wb.Oracle(task).effect(1, 100)
    assert (str(ball), console.get(ball)) == ("ball_x", console.ram[1])
    assert "what decides ball_x, cell $81 (1), 3 frames later?" in str(task)
    with pytest.raises(wb.WorkbenchError, match="did you mean 'ball_x'"):
        task.replace(causes=[wb.Cause.ram("bal_x")])


def test_a_label_takes_a_name_with_its_game():
    assert wb.Label("ball_x", "BL_x", game="pong") == wb.Label("$B1", "BL_x") == wb.Label(49, "BL_x")
    with pytest.raises(wb.WorkbenchError, match="say in which game"):
        wb.Label("ball_x", "BL_x")


def test_a_task_with_symbols_can_go_to_a_worker():
    task = wb.Task(wb.Debugger("rally").console, [0], wb.RamByte(1))
    assert "decides ball_x," in str(pickle.loads(pickle.dumps(task)))


def test_a_users_names_go_with_tasks_and_sessions(tmp_path):
    debugger = wb.Debugger("pong")
    debugger.watch("ball_x")
    debugger.names.rename(3, "mine")
    task = wb.Task(debugger.console, [0], wb.RamByte("Mine"), ["mine", "ball_x"])
    assert (debugger.watched, debugger.console.get("mine")) == ([49], debugger.ram[3])
    assert task == wb.Task.from_state(task.rom, task.state, [0], wb.RamByte(3), [3, 49])
    session = wb.Session(task.rom, [wb.Study(task)], play=debugger.export())
    wb.save_session(session, tmp_path / "named.h5")
    opened = wb.load_session(tmp_path / "named.h5").studies[0].task
    for each in (task.replace(actions=[1]), opened, pickle.loads(pickle.dumps(task))):
        assert "decides mine, cell $83 (3)," in str(each)
        assert list(wb.Attribution([1, 2], task=each).to_frame()["name"]) == ["mine", "ball_x"]
    with pytest.raises(wb.WorkbenchError, match="mine"):
        wb.Console("pong").get("mine")
