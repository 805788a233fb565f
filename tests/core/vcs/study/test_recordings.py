import numpy as np
import pytest

import workbench as wb
from core.vcs.study.recordings import EPISODES, FRAMES, STRIDE, _play, _read_film, _record, recordings
from tests.support.assembler import cartridge

# A counter sets the background's colour, and player 0 is drawn only while the counter is odd.
BLINKER = cartridge("INC $80 | LDA $80 | STA COLUBK | AND #1 | STA GRP0")


def test_the_two_splits_share_no_episode():
    task = wb.Task(wb.Console("pong"))
    seen, held_out = (recordings(task.rom, task.causes, split) for split in ("methods", "held-out"))
    assert seen.ram.shape == (EPISODES, FRAMES, 128)
    assert len({episode.tobytes() for episode in [*seen.ram, *held_out.ram]}) == 2 * EPISODES
    assert recordings(task.rom, task.causes[:3], "methods") is seen


@pytest.mark.parametrize("output", [wb.RamByte(0), wb.Pixel(100, 100)], ids=str)
def test_the_recorded_output_is_what_a_task_ending_there_gives(output):
    console = wb.Console(BLINKER)
    y = wb.Task(console, [0]).system.recorded_output(output)
    for frame in (STRIDE, 5 * STRIDE):
        assert (y[:, frame] == wb.Task(console, [0] * frame, output).y).all()
    assert y[0, STRIDE] != y[0, 5 * STRIDE]
    assert np.isnan(y[:, :STRIDE]).all()


def test_an_object_that_is_not_on_screen_is_not_read():
    console = wb.Console(BLINKER)
    task = wb.Task(console, [0] * (1 + console.ram[0] % 2), wb.ObjectX("P0"))
    counter = recordings(task.rom, task.causes, "methods").ram[:, STRIDE::STRIDE, 0]
    assert np.array_equal(
        np.isnan(task.system.recorded_output(task.output)[:, STRIDE::STRIDE]), counter % 2 == 0
    )


def test_one_play_serves_for_causes_and_outputs_and_filming_changes_nothing():
    task = wb.Task(wb.Console("breakout"), [0], wb.RamByte(99))
    plain, system = recordings(task.rom, (), "methods"), task.system
    filmed = system.recordings((), "methods")
    assert np.array_equal(filmed.ram, plain.ram)
    assert filmed.states == plain.states
    assert (len(plain.film), len(filmed.film)) == (0, filmed.ages[:, ::STRIDE].size)
    played = set(_record.cache)
    system.recorded_output(task.output)
    assert set(_record.cache) == played


def test_a_cancelled_recording_is_not_remembered():
    def cancel(done):
        if done > 0:
            raise wb.Cancelled

    rom = wb.load_rom(cartridge("DEC $80"))
    with pytest.raises(wb.Cancelled):
        recordings(rom, (), "methods", cancel)
    assert recordings(rom, (), "methods").ages[-1, -1] == FRAMES - 1


def test_play_that_was_kept_on_disk_is_the_play_itself():
    console = wb.Console("breakout")  # Its games end, and its rules remember.
    task = wb.Task(console, [0], causes=[49, wb.Cause.cpu("A")])
    recordings(task.rom, task.causes, "held-out")
    _record.cache_clear()
    stored = recordings(task.rom, task.causes, "held-out", lambda _: pytest.fail("It was played again."))
    for step, (frame, action) in enumerate(_play(console, "held-out", None, (), lambda _: None)):
        moment = step // FRAMES, frame
        assert (stored.words[moment], stored.ages[moment]) == (action, console.frame)
        assert stored.ram[moment].tobytes() == console.ram.tobytes()
        assert stored.registers[task.causes[1]][moment] == console.get(task.causes[1])
        assert moment not in stored.states or stored.states[moment] == console.save()
    assert len(stored.states) == 16


def test_a_game_under_other_settings_has_its_own_play():
    usual, other = (wb.Console("breakout", mode=mode).rom for mode in (0, 4))
    assert not np.array_equal(*(recordings(rom, (), "held-out").ram for rom in (usual, other)))


def test_an_objects_recorded_place_is_read_once_for_all_states():
    console = wb.Console("breakout")
    first, x, y = wb.Task(console, [0]).system, wb.ObjectX("BL"), wb.ObjectY("BL")
    assert not np.array_equal(first.recorded_output(x), first.recorded_output(y), equal_nan=True)
    console.step(wb.Action.FIRE)
    later = wb.Task(console, [0]).system
    kept = later.recorded_output(x, lambda _: pytest.fail("It was read again."))
    assert np.array_equal(kept, _read_film(later.replay, x, None, (), lambda _: None), equal_nan=True)
