"""Runs that meet trouble. Their jobs are done on a thread, which saves starting a process."""

import errno
import gc
import os
import pickle
import sys
import weakref
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType

import pytest

import workbench as wb
from core.study.method import REGISTRY
from core.support.progress import quiet
from tests.support.boards import STANDARD, record
from tests.support.moving_game import MOVING_GAME
from workbench.batch import jobs, scheduling, sources
from workbench.batch.cache import Cache, Outcome
from workbench.batch.export.report import figures
from workbench.batch.packs.exporting import export_pack
from workbench.batch.sources import find_sources
from workbench.batch.workers import local_lanes
from workbench.plugins import loading as plugins


@pytest.fixture
def run(tmp_path, monkeypatch):
    @contextmanager
    def on_a_thread(_count, work):
        jobs._evaluator_for.cache_clear()  # As in a new process.
        with ThreadPoolExecutor(1) as pool:
            yield [partial(pool.submit, work)]

    monkeypatch.setattr(scheduling, "local_lanes", on_a_thread)
    monkeypatch.setattr(figures, "draw_all", lambda _board: {})
    return partial(wb.run_leaderboard, tmp_path, games="pong", methods="random", protocol="published", jobs=1)


def scores(board):
    return [(each.method, each.origin, each.score) for each in board.records]


def test_damaged_entries_of_the_cache_are_made_again(run, tmp_path):
    whole = run()
    for damage in (lambda data: data[: len(data) // 2], lambda data: bytes(len(data)), lambda _: b"[1]"):
        for entry in (tmp_path / "cache").iterdir():
            entry.write_bytes(damage(entry.read_bytes()))
        assert scores(run()) == scores(whole)
    assert run(progress=lambda _: pytest.fail("The cache was not mended.")).methods[0].F == whole.methods[0].F


def test_no_flipped_bit_changes_what_the_cache_gives(tmp_path):
    cache, outcome = Cache(tmp_path, STANDARD), Outcome((record("lime", "pong", 0.5),))
    cache.keep_outcome(outcome, "key")
    [entry] = tmp_path.iterdir()
    whole = entry.read_bytes()
    assert cache.outcome("key") == outcome
    for place, byte in enumerate(whole):
        entry.write_bytes(whole[:place] + bytes([byte ^ 1]) + whole[place + 1 :])
        assert cache.outcome("key") in (None, outcome)


def test_a_run_that_fills_the_disk_says_so_and_resumes(run, tmp_path, monkeypatch):
    def fsync(_file):
        if any(tmp_path.glob("cache/*.json.gz")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(wb.WorkbenchError, match="no space left"):
            run()
    notices = []
    assert not run(notify=notices.append).failures
    assert notices == ["Resuming: 1 of 3 jobs are done."]


def test_a_read_only_folder_is_refused_before_any_work(run, tmp_path, monkeypatch):
    def refuse(_path):  # Permissions would not stop an administrator.
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    monkeypatch.setattr(Path, "touch", refuse)
    for work in (run, partial(export_pack, tmp_path, games=["pong"])):
        with pytest.raises(wb.WorkbenchError, match=r"Cannot write in .*: read-only file system"):
            work()
    assert not list(tmp_path.iterdir())


def test_two_runs_on_one_folder_keep_the_work_of_both(run, tmp_path):
    others = []
    first = run(progress=lambda _: others or others.append(run(methods="magnitude")))
    assert wb.load_leaderboard(tmp_path) == first
    both = run(methods=["random", "magnitude"], progress=lambda _: pytest.fail("Some work was lost."))
    assert scores(both) == scores(first) + scores(others[0])[-2:]


def test_a_script_that_workers_cannot_import_is_told_so_once(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", script := ModuleType("__main__"))
    script.__file__ = str(tmp_path / "script.py")
    (tmp_path / "script.py").write_text("raise SystemExit(1)")
    with local_lanes(1, abs) as (lane,), pytest.raises(wb.WorkbenchError, match="could not start"):
        lane(1).result()


def test_two_roms_of_one_name_are_two_games(tmp_path):
    (tmp_path / "pong.bin").write_bytes(MOVING_GAME)
    found = find_sources(wb.load_protocol(), games=["pong", tmp_path / "pong.bin", "boxing"])
    hashes = dict.fromkeys(each.rom.md5[:6] for each in found if each.rom.name == "pong")
    assert {each.origin.game for each in found} == {"boxing", *(f"pong ({md5})" for md5 in hashes)}
    assert len(hashes) == 2


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a plug-in with the method "mine", whose body is given."""

    def load(body):
        head = "import numpy as np, workbench as wb\n@wb.method('mine', access=wb.Access.NONE)\n"
        (tmp_path / "my.py").write_text(f"{head}def mine(subject):\n{body}")
        wb.load_plugin(tmp_path / "my.py")

    monkeypatch.setattr(plugins, "_LOADED", {})
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield load
    del REGISTRY["mine"]


def test_editing_a_file_that_a_plugin_imports_runs_it_again(run, load, tmp_path):
    def M(factor):
        (tmp_path / "its_factor.py").write_text(f"FACTOR = {factor}")
        load(" import its_factor\n return its_factor.FACTOR * subject.values")
        return next(row for row in run(methods="mine").methods if row.id == "mine").M

    assert M(1) > M(0) == 0


def test_a_graph_that_repeats_weighs_as_much_as_the_task_on_which_it_failed(run, load, tmp_path):
    (protocol := tmp_path / "short.toml").write_text("horizon = 2\nswaps = 20\nbeside = []\nstates = 1")
    load(" mine.calls = getattr(mine, 'calls', 0) + 1\n assert mine.calls < 3\n return np.tri(128)")
    board = run(methods="mine", protocol=protocol)
    row, first = board.methods[-1], board.records[-3]
    assert (row.id, row.form, row.failed, row.tasks) == ("mine", "graph", 1, 3)
    assert row.S == pytest.approx(first.score.S * 2 / 3) != 0


def test_a_sessions_task_says_its_own_horizon(run, tmp_path):
    task = wb.Task(wb.Console("pong"), [0] * 3, wb.RamByte(0), causes=range(9))
    wb.save_session(wb.Session(task.rom, [wb.Study(task)]), tmp_path / "own.h5")
    board = run(games=(), sessions=tmp_path / "own.h5")
    [origin] = board.tasks
    assert (origin.output, wb.rebuild_task(origin, board.protocol)) == (
        f"{task.output}, 3 frames later",
        task,
    )
    report = " ".join((tmp_path / "report.html").read_text("utf-8").split())
    assert ("game 3 frames later" in report, "15 frames" in report) == (True, False)


def sessions_of_many_states(folder, games, states):
    """Their ROMs alternate, which tempts lanes to keep to different files."""
    for number, game in enumerate(games):
        console, studies = wb.Console(game), []
        for _ in range(states + number):
            console.step()
            studies.append(wb.Study(wb.Task(console, [0], wb.RamByte(0), range(4))))
        wb.save_session(wb.Session(console.rom, studies[number:]), folder / f"{number}.h5")
    return [folder / f"{number}.h5" for number in range(len(games))]


@pytest.fixture
def opened(monkeypatch):
    """For each time that a session is read, how many sessions' states were still in memory."""
    counts, firsts = [], []

    def load_session(*arguments):
        gc.collect()
        counts.append(sum(each() is not None for each in firsts))
        session = wb.load_session(*arguments)
        firsts.append(weakref.ref(session.studies[0]))
        return session

    monkeypatch.setattr(sources, "load_session", load_session)
    return counts


def test_a_session_is_read_once_to_list_its_states_and_once_to_score_them(tmp_path, opened):
    files = sessions_of_many_states(tmp_path, ["pong", "boxing", "pong"], 4)
    states = find_sources(STANDARD, files)
    assert len(opened) == 3
    opened.clear()

    def lane(job):
        [study] = job.studies
        frames.append((job.source.origin.session, study.task.state.frame))
        assert len(pickle.dumps(job)) < 2 * len(pickle.dumps((study, states[0].rom)))
        (future := Future()).set_result([])
        return future

    frames, cache = [], Cache(tmp_path, STANDARD)
    list(scheduling._share_out([jobs.Job(each, (), cache) for each in states], [lane] * 3, quiet))
    assert opened == [0, 0, 0]
    assert sorted(frames) == [(str(file), n + k) for n, file in enumerate(files) for k in (1, 2, 3, 4)]


def test_packing_reads_a_session_no_more_often(tmp_path, opened):
    files = sessions_of_many_states(tmp_path, ["pong"], 3)
    assert len(export_pack(tmp_path / "pack", sessions=files, protocol="published")) == 6
    assert len(opened) == 2


def test_a_roms_chosen_game_is_used_and_nothing_is_resumed_from_another(run):
    pong = wb.load_rom("pong")
    chosen = replace(pong, game=replace(pong.game, controllers=("joystick", "joystick")))
    run()
    notices = []
    run(games=[chosen], notify=notices.append)
    assert not notices
    run(games=[chosen], notify=notices.append, progress=lambda _: pytest.fail("It did not resume."))
    [source] = find_sources(wb.load_protocol("published"), games=[chosen])
    assert source.studies(wb.load_protocol("published"))[0].task.rom is chosen


def test_a_roms_scheme_is_part_of_what_a_state_is_made_from():
    rom = wb.load_rom("asteroids")
    first, second = (find_sources(STANDARD, games=[each])[0] for each in (rom, replace(rom, scheme="F8SC")))
    assert first.content != second.content
    with pytest.raises(wb.WorkbenchError, match="only one scheme"):
        find_sources(STANDARD, games=[first.rom, second.rom])
