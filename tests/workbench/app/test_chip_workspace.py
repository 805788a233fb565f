"""The Chip workspace, on our own netlists, and on the 6502 where a copy is at hand."""

import socket
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QApplication, QLabel

import workbench as wb
from core.chip import visual6502
from tests.support.netlists import FOLDER, needs_6502
from widgets.chip.shapes import DiePart
from workbench.app.common import dialogs


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Nothing is cached, and a download goes to a port of our own that takes no call."""
    monkeypatch.setattr(visual6502, "cache_folder", lambda: tmp_path / "cache")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(visual6502.MIRROR_VARIABLE, f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


def enter(user):
    user.window.workspaces.switch_to("Chip")
    return user.show("die")


@pytest.fixture
def counter(user):
    user.click((panel := enter(user)).demo)
    return panel


@pytest.fixture
def cpu(user, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: FOLDER)
    user.click((panel := enter(user)).folder)
    return panel


def place_of(die, part):
    return die.to_widget().map(die.shapes.area_of(part).center()).toPoint()


def picture(user, die):
    die.grab()
    user.qtbot.waitUntil(lambda: die.is_sharp, timeout=60_000)
    return die.grab().toImage()


def test_with_no_netlist_each_failure_gets_a_sentence(user, tmp_path, monkeypatch):
    panel = enter(user)
    assert panel.download.isVisible()
    assert not panel.problem.text()
    user.click(panel.download)
    assert panel.problem.text().startswith("Cannot download the 6502's netlist from http://127.0.0.1")
    monkeypatch.setattr(dialogs, "ask_for_folder", lambda *_: tmp_path)
    user.click(panel.folder)
    assert "segdefs.js" in panel.problem.text()
    assert panel.demo.isVisible()
    assert not user.context.settings.value("netlist_folder")


def test_a_step_lights_the_die_and_extends_the_waveforms(user, counter):
    before, plain = picture(user, counter.die), wb.Simulator(wb.demo_netlist("counter"))
    for _ in range(7):
        user.click(counter.half_step)
    waves = {wave.name: wave.values[1:].tolist() for wave in user.show("waveforms").waves.waves}
    assert waves["q1"] == plain.run(7, ["q1"])[:, 0].tolist()
    assert picture(user, counter.die) != before
    user.click(counter.restart)
    assert picture(user, counter.die) == before
    counter.run.click()
    user.qtbot.waitUntil(lambda: counter.bench.circuit.half_cycles > 1)
    user.window.workspaces.switch_to("Play")
    user.qtbot.waitUntil(lambda: not counter.timer.isActive())


def test_zoom_keeps_the_point_and_a_drag_is_no_click(user, counter):
    die, part = counter.die, DiePart(20, True)
    die.zoom_by(6, QPointF(at := place_of(die, part)))
    assert die.part_at(QPointF(at)) == part
    user.qtbot.mousePress(die, Qt.MouseButton.LeftButton, pos=at)
    user.qtbot.mouseMove(die, at + QPoint(40, 0))
    user.qtbot.mouseRelease(die, Qt.MouseButton.LeftButton, pos=at + QPoint(40, 0))
    assert die.part_at(QPointF(at + QPoint(40, 0))) == part
    assert not counter.bench.lesions


def test_the_adders_inputs_can_be_driven(user, counter):
    counter.bench.choose("adder")
    user.settle()
    counter.inputs["a"].setValue(5)
    counter.inputs["b"].setValue(9)
    assert counter.bench.circuit.read("sum") == 14


def test_search_finds_buses_nodes_and_transistors(user, counter):
    nodes = user.show("nodes")
    user.enter(nodes.query, "Q")
    assert [row[0] for row in nodes.table.rows[:2]] == ["q", "q0"]
    user.click(nodes.watch)
    assert counter.bench.watched["q"] == counter.bench.netlist.bits("q")
    user.enter(nodes.query, "t3")
    assert counter.die.zoom > 1
    user.click(nodes.on)
    assert counter.bench.circuit.lesions == {3: "on"}


def test_lesions_and_maps_are_saved_and_reopen(user, counter, new_user, tmp_path):
    user.context.mark_saved()
    user.click(counter.die, place_of(counter.die, DiePart(3, True)))
    expected = wb.try_lesions(wb.Simulator(wb.demo_netlist("counter")), {3: "off"})
    assert user.panels["lesions"].verdict.text() == str(expected)
    assert user.context.unsaved
    maps = user.show("chip_maps")
    user.enter(maps.output, "nonesuch")
    assert "nonesuch" in user.message
    user.enter(maps.output, "q")
    score = wb.map_chip("occlusion", counter.bench.circuit, "q", 6).finding.score
    assert f"Faithfulness {score.F:.2f}" in maps.verdict.text()
    assert picture(user, maps.dies[0]) != picture(user, maps.dies[1])
    user.window.documents.save_to(tmp_path / "chip.h5")

    later = new_user()
    later.open(tmp_path / "chip.h5")
    die = enter(later)
    assert die.bench.circuit.lesions == {3: "off"}
    assert later.show("lesions").verdict.text() == str(expected)
    later.click(die.die, place_of(die.die, DiePart(3, True)))
    assert not die.bench.circuit.lesions
    assert later.show("chip_maps").verdict.text() == maps.verdict.text()
    later.open("pong")
    assert not later.panels["chip_maps"].table.rows


@pytest.mark.parametrize("saved", [(), ((5, "on"),)])
def test_work_done_with_no_game_joins_the_first_session(saved, new_user, tmp_path):
    works = (wb.ChipWork("counter", saved),) if saved else ()
    wb.save_session(wb.Session(wb.Console("rally").rom, chips=works), tmp_path / "rally.h5")
    user = new_user()
    user.click((panel := enter(user)).demo)
    user.click(panel.die, place_of(panel.die, DiePart(3, True)))
    user.open(tmp_path / "rally.h5")
    (work,) = user.context.session.chips
    assert work.lesions == panel.bench.lesions == (saved or ((3, "off"),))
    assert [trial.lesions for trial in work.trials] == [((3, "off"),)]
    assert user.context.unsaved


def test_results_show_without_their_netlist_and_parts_that_it_lacks_are_left_out(new_user, tmp_path):
    user, circuit = new_user(), wb.Simulator(wb.demo_netlist("counter"))
    trial, found = wb.try_lesions(circuit, {3: "off"}), wb.map_chip("lesions", circuit, "q", 4)
    work = wb.ChipWork("6502", ((3000, "on"),), ("nonesuch",), (trial,), (found,))
    for each in work, replace(work, netlist="latch"):
        wb.save_session(wb.Session(wb.Console("rally").rom, chips=(each,)), tmp_path / f"{each.netlist}.h5")
    user.open(tmp_path / "6502.h5")
    assert enter(user).download.isVisible()
    assert user.show("lesions").table.rows == [(3000, "on")]
    assert user.panels["lesions"].verdict.text() == str(trial)
    assert user.show("chip_maps").table.rows[0][2] == f"{found.truth.max():.3g}"
    user.window.documents.save_to(tmp_path / "again.h5")
    user.settle()
    (again,) = wb.load_session(tmp_path / "again.h5").chips
    assert (again.lesions, again.watched, str(*again.trials)) == (work.lesions, work.watched, str(trial))
    assert np.array_equal(again.maps[0].truth, found.truth)
    user.open(tmp_path / "latch.h5")
    assert "parts that the latch lacks" in user.message
    assert not user.show("die").bench.lesions


@needs_6502
def test_the_6502_goes_on_from_the_debugger_and_its_folder_is_remembered(user, cpu, new_user):
    user.trigger("scanline", "instruction")
    assert cpu.bench.circuit.address == user.debugger.disassemble(None, None, 0, 1)[0].address
    user.click(cpu.instruction)
    ahead = cpu.bench.circuit.address
    user.trigger("instruction")
    assert (cpu.bench.circuit.half_cycles, cpu.bench.circuit.address) == (0, ahead)
    user.click(cpu.frame)
    chip = cpu.bench.circuit
    user.trigger("frame")
    assert np.array_equal(chip.console.screen, user.debugger.console.screen)
    assert enter(new_user()).bench.netlist.title == "6502"


@needs_6502
def test_handing_over_does_not_wait_for_an_agent_to_play_ahead(user, cpu, monkeypatch):
    user.open("rally")
    user.debugger.autoplay = wb.load_agent("rally")
    monkeypatch.setattr(
        user.debugger.agent_player, "actions_after_the_end", lambda _: pytest.fail("It does.")
    )
    user.play(8)
    assert cpu.bench.moment == "frame 8"
    assert np.array_equal(cpu.bench.circuit.ram[0], user.debugger.ram)


@needs_6502
def test_one_click_shows_an_instructions_decode_lines(user):
    user.context.settings.setValue("netlist_folder", str(FOLDER))
    code = user.show("disassembly")
    code.on_the_die.trigger()
    QApplication.processEvents()
    user.settle()
    panel = user.panels["execution"]
    assert panel.bench.execution[1].opcode == user.debugger.disassemble(None, None, 0, 1)[0].data[0]
    code.code.selected = next(line for line in code.code.lines[4:] if line.mnemonic == "LDA")
    user.settle()
    assert any(kind == "decode" and "lda" in name for kind, name in panel.table.rows)
    assert user.panels["die"].die.marks
    assert any("lda" in wave.name for wave in user.panels["waveforms"].waves.waves)
    user.click(user.panels["die"].half_step)
    assert not panel.table.rows


@needs_6502
def test_a_download_shows_the_die_and_a_lesion_in_play_starts_from_the_pause(user, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=FOLDER)) as server:
        monkeypatch.setenv(visual6502.MIRROR_VARIABLE, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            user.click((panel := enter(user)).download)
        finally:
            server.shutdown()
    assert visual6502.is_fetched()
    assert any("BY-NC-SA" in each.text() and each.isVisible() for each in panel.view.findChildren(QLabel))
    (lesions := user.panels["lesions"]).frames.setValue(1)
    user.context.set_playing(True)
    user.qtbot.waitUntil(lambda: user.context.ready and user.debugger.position.frame > 82, timeout=60_000)
    panel.die.clicked.emit(DiePart(0, True))
    user.settle()
    assert lesions.trial.moment == f"frame {user.debugger.position.frame}"
    user.trigger("frame")
    assert np.array_equal(lesions.trial.healthy, user.debugger.console.screen)
    plain = lesions.screens[1].image
    user.click(lesions.differences)
    assert lesions.screens[0].image != plain != lesions.screens[1].image
