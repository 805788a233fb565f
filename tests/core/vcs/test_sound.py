import wave

import numpy as np
import pytest

import workbench as wb
from core.support.errors import Cancelled
from core.vcs.console.tones import PERIODS
from core.vcs.twin.derivatives import Derivatives
from tests.support.assembler import cartridge
from workbench.cli import main

# Cells 16, 17 and 18 are channel 0's control, divider and volume.
INSTRUMENT = cartridge(logic="LDA $90 | STA AUDC0 | LDA $91 | STA AUDF0 | LDA $92 | STA AUDV0")


def instrument(control=4, divider=9, volume=8):
    console = wb.Console(INSTRUMENT)
    for cell, value in enumerate((control, divider, volume), 16):
        console.poke(cell, value)
    console.step()
    console.track_audio = True
    return console


def heard(console, frames):
    return np.concatenate([(console.step(), console.audio)[1] for _ in range(frames)])


def wav_of(path):
    with wave.open(str(path)) as file:
        assert file.getparams()[:3] == (1, 2, 31_400)
        return np.frombuffer(file.readframes(file.getnframes()), np.int16)


def test_a_frame_has_two_samples_to_a_scanline_and_none_unless_tracked():
    console = instrument()
    assert heard(console, 1).shape == (524,)
    assert set(console.audio) == {128, 128 + 4 * 8}
    console.track_audio = False
    assert not len(heard(console, 1))


def test_tracking_changes_no_state():
    tracked, plain = wb.Console("pitfall2"), wb.Console("pitfall2")
    tracked.track_audio = True
    for console in (tracked, plain):
        heard(console, 30)
    assert tracked.save() == plain.save()


@pytest.mark.parametrize(("waits", "first_half"), [(0, True), (17, True), (18, False), (30, False)])
def test_a_write_takes_effect_in_the_half_scanline_of_its_cycle(waits, first_half):
    """The store ends 3 + 2 * waits cycles into its line, and is taken back ten lines later."""
    on = f"LDA #5 | STA WSYNC | {'NOP | ' * waits}STA AUDV1"
    console = wb.Console(cartridge(kernel=f"{on} | LDA #0 | {'STA WSYNC | ' * 10}STA AUDV1"))
    console.track_audio = True
    console.step()
    loud = np.flatnonzero(console.audio_channels[:, 1] == 5)
    assert (len(loud), loud[0] % 2) == ((20, 0) if first_half else (19, 1))
    assert not console.audio_channels[:, 0].any()


@pytest.mark.parametrize("control", range(16))
def test_the_pitch_is_that_at_which_the_samples_repeat(control):
    console = instrument(control, divider=1)
    samples = heard(console, 8)[1100:]
    period = next(lag for lag in range(1, 1100) if (samples[lag:] == samples[:-lag]).all())
    assert period == (2 * PERIODS[control] or 1)
    assert wb.Task(console, [0], wb.Pitch()).y == pytest.approx(31_400 / period if period > 1 else 0)
    assert wb.Task(console, [0], wb.Loudness()).y == (8 if period > 1 else 0)


def test_a_frame_sounds_the_same_in_pieces_and_after_each_restore():
    console = instrument(control=8, divider=2)
    state = console.save()
    whole = heard(console, 3)
    console.restore(state)
    assert not len(console.audio)
    console.trace(limit=500)
    assert 0 < len(part := console.audio) < 524
    assert (whole[: len(part)] == part).all()
    assert (heard(console, 3) == whole).all()


def test_a_step_that_never_ends_its_frame_sounds_for_all_its_cycles():
    console = wb.Console(cartridge(logic="LDA $90 | BEQ on | spin: INC $1100,X | JMP spin | on: NOP"))
    console.poke(16, 1)
    console.track_audio = True
    heard(console, 2)
    assert len(console.audio) == pytest.approx(25_000 * 5 / 38, abs=1)


def test_a_stretch_sounds_the_same_wherever_the_debugger_stands():
    debugger = wb.Debugger(instrument(control=8, divider=3))
    debugger.run(70)
    debugger.poke(18, 0)
    debugger.run(5)
    stretch = debugger.audio(40, 75)
    assert len(stretch) == 35 * 524
    assert np.ptp(stretch[: 30 * 524]) == 32
    assert np.ptp(stretch[31 * 524 :]) == 0
    debugger.seek(10)
    assert debugger.waves.shape == (524, 2)
    assert (debugger.audio(40) == stretch).all()
    assert debugger.position.frame == 10
    debugger.step_scanline()
    assert len(debugger.waves) <= 2


def test_the_channels_are_put_in_words():
    debugger = wb.Debugger(instrument(control=12, divider=11))
    assert [*map(str, debugger.tones)] == ["pure tone, 436 Hz (near A4), volume 8 of 15", "silent"]


@pytest.mark.parametrize(("control", "divider", "kind"), [(8, 0, "noise"), (2, 29, "rumble")])
def test_a_frequency_that_nobody_hears_is_not_named(control, divider, kind):
    debugger = wb.Debugger(instrument(control=control, divider=divider))
    assert str(debugger.tones[0]) == f"{kind}, volume 8 of 15"


def test_a_wav_file_has_the_tone_and_no_offset(tmp_path):
    debugger = wb.Debugger(instrument())
    debugger.run(60)
    debugger.save_wav(tmp_path / "tone.wav")
    samples = wav_of(tmp_path / "tone.wav")
    assert len(samples) == 60 * 524
    assert abs(np.fft.rfft(samples)).argmax() * 31_400 / len(samples) == pytest.approx(1570, abs=1)
    assert abs(samples[2000:].mean()) < 10


def test_a_bad_or_cancelled_export_leaves_the_old_file(tmp_path):
    def cancel(share):
        if share > 0.5:
            raise Cancelled

    debugger, path = wb.Debugger("pong"), tmp_path / "old.wav"
    path.write_text("old")
    with pytest.raises(wb.WorkbenchError, match="No frame has been played"):
        debugger.save_wav(path)
    debugger.run(10)
    for stretch in [(-1, 5), (5, 5), (0, 11), (10, None), ("1", 2)]:
        with pytest.raises(wb.WorkbenchError, match=r"The (first|last) frame"):
            debugger.save_wav(path, *stretch)
    with pytest.raises(Cancelled):
        debugger.save_wav(path, progress=cancel)
    with pytest.raises(wb.WorkbenchError, match="Cannot write"):
        debugger.save_wav(tmp_path / "nowhere" / "new.wav")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("old.wav", "old")]


def test_the_record_command_writes_the_sound(tmp_path):
    session, sound = tmp_path / "play.h5", tmp_path / "new" / "play.wav"
    command = ["record", "seaquest", "--frames", "40", "--out", str(session), "--wav"]
    assert main([*command, str(session)]) != 0
    assert main([*command, str(sound)]) == 0
    assert len(wav_of(sound)) == len(wb.load_session(session).debugger().audio())


@pytest.mark.parametrize(
    ("output", "cells"),
    [(wb.Loudness(), [16, 18]), (wb.Loudness(1), []), (wb.Pitch(0), [16, 17, 18]), (wb.Pitch(1), [])],
)
def test_the_oracle_finds_the_cells_behind_a_sound(output, cells):
    task = wb.Task(instrument(), [0], output, causes=range(12, 22))
    assert (12 + np.flatnonzero(wb.Oracle(task).truth().values)).tolist() == cells


def test_one_cell_alone_decides_the_loudness_of_pong_s_beep():
    console = wb.Console("pong")
    while not wb.Task(console, [0], wb.Loudness()).y:
        console.step()
    console.step()
    oracle = wb.Oracle(wb.Task(console, [0], wb.Loudness()))
    assert np.flatnonzero(oracle.truth().values).tolist() == [12]
    console.track_audio = True
    console.clamp(12, 0)
    assert np.ptp(heard(console, 3)[524:]) == 0


@pytest.mark.parametrize(("text", "words"), [("loudness", "the loudness"), ("Pitch:1", "pitch of channel 1")])
def test_the_explain_command_asks_about_sound(text, words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["explain", "pong", "--horizon", "1", "--methods", "occlusion", "--output", text]) == 0
    assert words in capsys.readouterr().out


def test_data_flow_leads_to_the_sound_registers():
    graph = wb.Oracle(wb.Task(instrument(), [0], wb.Loudness())).graph(1, "dataflow")
    assert (graph.kinds(18, "AUDV0"), graph.kinds(17, "AUDV0")) == (("value",), ())


@pytest.mark.parametrize("rule", ["exact", "secant", "content"])
def test_the_twin_has_the_slopes_of_loudness_and_pitch(rule):
    slopes = {wb.Loudness(): [0, 0, 1], wb.Pitch(): [0, (15_700 / 11 - 15_700 / 9) / 2, 0]}
    slopes[wb.Pitch()][0] = (15_700 / 10 - 31_400 / 4650) / 2  # From AUDC 3 to 5.
    for output, expected in slopes.items():
        task = wb.Task(instrument(), [0, 0], output, causes=[16, 17, 18])
        assert Derivatives(task, rule).gradient() == pytest.approx(expected, rel=1e-5)


def test_sound_outputs_are_kept_in_a_session(tmp_path):
    outputs = [wb.Loudness(), wb.Loudness(0), wb.Pitch(), wb.Pitch(1)]
    console = wb.Console("pong")
    studies = [wb.Study(wb.Task(console, [0], output)) for output in outputs]
    wb.save_session(wb.Session(console.rom, studies), tmp_path / "sound.h5")
    assert [study.task.output for study in wb.load_session(tmp_path / "sound.h5").studies] == outputs
    assert len(set(outputs)) == 4


@pytest.mark.parametrize("channel", [2, -1, "left", 0.5])
def test_there_are_two_channels(channel):
    with pytest.raises(wb.WorkbenchError, match="The sound channel"):
        wb.Pitch(channel)
