import json

import h5py
import pytest

import workbench as wb
from core.support.errors import WorkbenchError
from core.vcs.debugger.breakpoints import hits
from core.vcs.debugger.debugger import Debugger


def counts(debugger):
    return [entry.values["[0]"] for entry in debugger.breakpoints.log()]


def test_a_hit_count_stops_at_the_same_place_after_a_rewind(toy):
    toy.run(10)
    point = toy.breakpoints.break_at(0xF807, condition="hits == 3")
    assert toy.run(20).breakpoint == point
    place = toy.position
    assert (place.frame, toy.breakpoints.hits(point)) == (12, 3)
    assert toy.run(5) is None
    for frame, count in ((11, 1), (2, 0)):
        toy.seek(frame)
        assert toy.breakpoints.hits(point) == count
        assert toy.run(20)
        assert toy.position == place


def test_hits_count_only_where_the_rest_of_the_condition_holds(toy):
    point = toy.breakpoints.watch(
        0, "access", "value & 1 and hits % 4 == 0"
    )  # INC and LDA in frame 0, and INC in each of the next two.
    assert toy.run(20).message.endswith("wrote $03 (3)")
    toy.breakpoints.remove(point)
    toy.breakpoints.break_when("[0] % 3 == 0 and hits == 2")
    assert toy.run(20)
    assert toy.ram[0] == 9


def test_frames_that_were_jumped_over_count(toy):
    toy.run(50)
    toy.seek(0)
    point = toy.breakpoints.break_at(0xF807, condition="hits == 45")
    toy.seek(40)
    assert toy.breakpoints.behind(for_play=True) == 40
    assert toy.run(20)
    assert toy.position.frame == 44
    toy.breakpoints.restart(point)
    assert toy.breakpoints.hits(point) == 0


def test_a_log_does_not_stop_and_follows_the_branch(toy):
    toy.run(2)
    point = toy.breakpoints.break_at(0xF807, log="[0], sp")
    assert toy.run(4) is None
    assert counts(toy) == [3, 4, 5, 6]
    toy.seek(toy.breakpoints.log()[1].position)
    assert (toy.chips().cpu["PC"], toy.ram[0], counts(toy)) == (0xF807, 4, [3, 4, 5, 6])
    toy.run(3)
    assert counts(toy) == [3, 4, 5, 6]
    toy.seek(4)
    toy.poke(0, 100)
    toy.run(1)
    assert counts(toy) == [3, 4, 101]
    toy.seek(0), toy.run(1)
    assert counts(toy) == [1, 2, 3, 4, 101]
    point = toy.breakpoints.change(point, condition="[0] & 1")
    assert counts(toy) == [1, 3, 101]
    toy.breakpoints.change(point, enabled=False)
    toy.run(10)
    assert counts(toy) == [1, 3, 101]


def test_a_long_log_keeps_its_end(toy, monkeypatch):
    monkeypatch.setattr(hits, "MOST_LOGGED", 5)
    toy.breakpoints.watch(0, log="[0]")
    toy.run(40)
    assert counts(toy) == [35, 36, 37, 38, 39]


def test_logs_and_counts_are_saved_and_exported(toy, tmp_path):
    toy.run(2)
    toy.names.rename(0, "count")
    toy.breakpoints.watch(0, log="count")
    toy.breakpoints.break_at(0xF807, condition="hits == 2", log="sp")
    toy.timing.mark, toy.timing.registers = wb.Position(1, 5), ["grp*"]
    toy.run(3)
    toy.names.rename(0, "")
    wb.save_session(wb.Session(toy.rom, play=toy.export()), tmp_path / "toy.h5", embed_rom=True)
    session = wb.load_session(tmp_path / "toy.h5")
    again = Debugger.from_play(session.play, session.rom)
    assert list(again.breakpoints.log()) == list(toy.breakpoints.log())
    assert (again.timing.mark, again.timing.registers, again.unsaved) == ((1, 5), ("GRP*",), False)
    again.breakpoints.log().to_csv(tmp_path / "hits.csv")
    heading, *rows = (tmp_path / "hits.csv").read_text(encoding="utf-8-sig").splitlines()
    assert heading == "frame,instruction,scanline,cycle,pc,hit,breakpoint,value,count,sp"
    assert [row.split(",")[-3:] for row in rows] == [
        ["3", "2", ""],
        ["4", "3", ""],
        ["", "", "251"],
        ["5", "4", ""],
    ]
    again.breakpoints.restart(next(iter(again.breakpoints)))
    assert again.unsaved


def test_a_bad_log_sets_nothing(toy):
    with pytest.raises(WorkbenchError, match="no register, cell or symbol"):
        toy.breakpoints.watch(0, log="x, nonsense")
    assert not len(toy.breakpoints)


def test_the_reason_for_a_stop_lasts_until_one_moves_on(toy):
    toy.breakpoints.break_at(0xF807)
    stop = toy.run(2)
    toy.poke(9, 1), toy.breakpoints.clear()
    assert toy.stop == stop
    toy.step_instruction()
    assert toy.stop is None


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("since", [-1, 0]),
        ("since", "now"),
        ("resolved_log", "x, y"),
        ("resolved_log", "x +"),
        ("file", "game.asm"),
        ("cycle_mark", [1]),
        ("drawn_registers", ["GRP9"]),
    ],
)
def test_a_damaged_stored_value_is_refused(toy, tmp_path, field, value):
    toy.breakpoints.break_at(0xF807, log="x")
    wb.save_session(wb.Session(toy.rom, play=toy.export()), path := tmp_path / "toy.h5", embed_rom=True)
    with h5py.File(path, "r+") as file:
        (point,) = json.loads(file["play"].attrs["breakpoints.json"])
        name, stored = ("breakpoints", [point | {field: value}]) if field in point else (field, value)
        file["play"].attrs[f"{name}.json"] = json.dumps(stored)
    with pytest.raises(WorkbenchError, match="is damaged"):
        wb.load_session(path)
