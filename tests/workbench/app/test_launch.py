import subprocess
import sys

import pytest

from core.support.errors import WorkbenchError
from workbench.app import display
from workbench.app.launch import launch

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Other systems always have a display.")

PLAY_AND_QUIT = """
import sys
from workbench.app.launch import launch
from workbench.app.shell import preloading
from workbench.app.shell.window import Window

preloading.DELAY_MS = 10**6

def show(window):
    def quit_in_play():
        if window.context.playing and window.context.debugger.position.frame > 5:
            slow = {"torch", "pyqtgraph", "matplotlib", "pydantic"}
            print(window.context.debugger.rom.name, *slow & set(sys.modules))
            window.close()
    window.context.changed.connect(quit_in_play)
    window.setVisible(True)

Window.show = show
sys.exit(launch(None))
"""

FIRST_COMPARISON = """
import sys
import workbench as wb
from core.study.protocol import load_protocol
from core.study.study import Study
from core.support.progress import quiet
from workbench.comparison.answering import Request, answer
from workbench.comparison.fairness import FIRST_METHODS, OWN

console = wb.Console("pong")
for _ in range(100):
    console.step(0)
task = wb.Task(console, [0, 0], wb.ObjectX("BL"))
request = Request({id: {} for id in FIRST_METHODS}, load_protocol(), True, claim=OWN)
*_, last = answer(Study(task), wb.Oracle(task), request, quiet)
scored = [each.score.S is not None for each in last.study.findings]
slow = {"torch", "sklearn", "scipy.stats", "scipy.ndimage", "pydantic"}
print(len(last.study.marked), any(scored), *slow & set(sys.modules))
"""

PRELOAD_AND_QUIT = """
import sys
from PySide6.QtWidgets import QApplication
from workbench.app.launch import launch
from workbench.app.shell.window import Window

def show(window):
    def quit_once_loaded():
        if "pydantic" in sys.modules and not window.context.worker.jobs:
            before = set(sys.modules)
            for dock in window.panels.docks.values():
                dock.panel()
            print(sorted(set(sys.modules) - before))
            window.shut_down()
            window.context.worker.changed.disconnect(quit_once_loaded)
            QApplication.exit()
    window.context.worker.changed.connect(quit_once_loaded)
    window.setVisible(True)

Window.show = show
sys.exit(launch("rally"))
"""


@pytest.fixture
def bare_environment(monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def test_with_no_target_a_game_is_in_play_and_no_slow_library_is_imported():
    done = subprocess.run([sys.executable, "-c", PLAY_AND_QUIT], capture_output=True, text=True, timeout=240)
    assert (done.returncode, done.stdout) == (0, "pong\n")
    assert "Traceback" not in done.stderr


def test_no_thread_starts_compiling_until_qt_has_been_imported():
    script = (
        "import sys; from workbench.app import launch; "
        "launch.precompile = lambda: sys.exit('PySide6.QtWidgets' not in sys.modules); "
        "launch.open_window('pong'); sys.exit(2)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, timeout=240)


def test_the_first_comparison_needs_no_slow_library():
    printed = subprocess.check_output([sys.executable, "-c", FIRST_COMPARISON], text=True, timeout=240)
    assert printed == "3 True\n"


def test_no_panel_has_anything_left_to_import_once_the_game_is_under_way():
    done = subprocess.run(
        [sys.executable, "-c", PRELOAD_AND_QUIT], capture_output=True, text=True, timeout=240
    )
    assert (done.returncode, done.stdout) == (0, "[]\n")
    assert "Traceback" not in done.stderr


def test_an_import_asks_the_module_for_nothing(tmp_path):
    """PySide's hook would, and so broke pydantic, which makes up its attributes on demand."""
    (tmp_path / "touchy.py").write_text("def __getattr__(name): raise ImportError(name)")
    script = "import sys, widgets; sys.path.append(sys.argv[1]); import touchy"
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)


def test_a_misspelt_game_is_refused_before_any_window():
    with pytest.raises(WorkbenchError, match="did you mean 'pong'"):
        launch("pongg")


@linux_only
def test_no_display_points_to_the_headless_commands(bare_environment):
    with pytest.raises(WorkbenchError, match="`make score` or `vcs-workbench score`"):
        launch("pong")


@linux_only
def test_a_missing_library_is_named_with_its_package(bare_environment, monkeypatch):
    monkeypatch.setenv("DISPLAY", "made up")
    monkeypatch.setattr(display, "_loads", lambda library: library != "libxcb-cursor.so.0")
    with pytest.raises(WorkbenchError, match="apt install libxcb-cursor0`"):
        launch("pong")


@linux_only
def test_a_display_that_does_not_answer_is_refused(bare_environment, monkeypatch):
    monkeypatch.setenv("DISPLAY", "made up")
    monkeypatch.setattr(display, "_loads", lambda _: True)
    monkeypatch.setattr(display, "_answers", lambda _: False)
    with pytest.raises(WorkbenchError, match="'made up' does not answer"):
        launch("pong")
