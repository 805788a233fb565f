import sys
import threading

import pytest
from PySide6.QtCore import Qt

from workbench.app.common.interpreter import Interpreter

Key = Qt.Key


@pytest.fixture
def prompt(user):
    user.trigger("prompt")
    return user.panels["prompt"]


def type_lines(user, *lines):
    field = user.panels["prompt"].field
    for line in lines:
        user.qtbot.keyClicks(field, line)
        user.qtbot.keyClick(field, Key.Key_Return)


def wait_to_hear(user, words):
    transcript = user.panels["prompt"].transcript
    user.qtbot.waitUntil(lambda: words in transcript.toPlainText(), timeout=60_000)


def said(source):
    interpreter = Interpreter()
    interpreter.run(source)
    return "".join(text for text, _ in interpreter.take_output())


def test_the_panels_follow_a_block_typed_at_the_prompt(user, prompt):
    assert prompt.field.hasFocus()
    type_lines(user, "for cell in [64, 65]:", "debugger.poke(cell, 7)")
    assert not user.context.worker.jobs
    type_lines(user, "")
    user.settle()
    assert user.grid.values[64:66] == [7, 7]
    type_lines(user, "int(np.sum(debugger.ram[64:66])), wb.Action.NOOP.name")
    wait_to_hear(user, "(14, 'NOOP')")


def test_tab_completes_and_lists(user, prompt):
    for typed in ("debugg", ".step_ins"):
        user.qtbot.keyClicks(prompt.field, typed)
        user.qtbot.keyClick(prompt.field, Key.Key_Tab)
        user.settle()
    assert prompt.field.toPlainText() == "debugger.step_instruction"
    user.qtbot.keyClicks(prompt.field, ", debugger.step_o")
    user.qtbot.keyClick(prompt.field, Key.Key_Tab)
    wait_to_hear(user, "step_out  step_over")


def test_history_is_kept_and_never_run(user, prompt, new_user, tmp_path):
    line = f"open({str(tmp_path / 'ran')!r}, 'x').close()"
    type_lines(user, line)
    user.settle()
    (tmp_path / "ran").unlink()
    field = new_user().show("prompt").field
    user.qtbot.keyClicks(field, "draft")
    user.qtbot.keyClick(field, Key.Key_Up)
    assert field.toPlainText() == line
    user.qtbot.keyClick(field, Key.Key_Down)
    assert field.toPlainText() == "draft"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("endless", ["while True: print(1)", "debugger.run(500_000)"])
def test_an_endless_statement_is_stopped_and_leaves_the_play_whole(user, prompt, endless):
    type_lines(user, endless, *[""] * ("while" in endless))
    assert not user.context.ready
    (user.window.status.cancel if "while" in endless else prompt.stop).click()
    wait_to_hear(user, "Stopped.")
    user.settle()
    frame, ram = user.debugger.position.frame, user.debugger.ram.tolist()
    user.debugger.seek(0)
    user.debugger.seek(frame)
    assert user.debugger.ram.tolist() == ram


def test_a_statement_that_cannot_be_interrupted_is_left_behind():
    interpreter, gate, streams = Interpreter(), threading.Event(), (sys.stdin, sys.stdout)
    interpreter.names |= {"gate": gate, "stopping": interpreter.stopping}
    interpreter.run("stopping.set() or gate.wait()")
    gate.set()
    assert "Stopped waiting" in interpreter.take_output()[0][0]
    assert (sys.stdin, sys.stdout) == streams


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("exit()", "The prompt stays open"),
        ("input()", "cannot ask for input"),
        ("1 +* 2", "SyntaxError"),
        ("def f():\n    return 1 / 0\nf()", "line 2, in f\n    return 1 / 0"),
        ("print('a'); 6 * 7", "a\n42\n"),
        ("help(len)", "Return the number of items"),
    ],
)
def test_what_is_said(source, words):
    assert words in (text := said(source))
    assert "_execute" not in text
