import numpy as np
import pytest

import workbench as wb


def playing(name, frames=50):
    debugger = wb.Debugger("rally")
    debugger.autoplay = wb.load_agent(name)
    debugger.run(frames)
    return debugger


@pytest.mark.parametrize("fork", [wb.Position(50), wb.Position(41, 300)])
def test_the_control_is_its_usual_play_and_each_branch_scores_what_is_reported(fork):
    debugger, usual = playing("rally"), playing("rally", 360)
    debugger.seek(fork)
    played = wb.play_hunch(debugger, "ball", 300)
    branch, control, before = played.branch, played.branch.parent, debugger.console.score
    assert (debugger.timeline.branch, debugger.position, control.name) == (branch, fork, "Control 1")
    assert control.actions == usual.timeline.branch.actions[: control.frames]
    assert played.edited.reward < played.control.reward
    for each, run in (branch, played.edited), (control, played.control):
        debugger.seek(each.frames, each)
        assert debugger.console.score - before == run.reward
    np.testing.assert_equal(debugger.agent_outputs().values, usual.agent_outputs(0, control.frames).values)


def test_an_object_that_is_ignored_changes_nothing_and_a_run_at_hand_is_the_control():
    debugger = playing("rally-ball", 200)
    debugger.seek(50)
    played = wb.play_hunch(debugger, "player 0", 100)
    assert "plays exactly the same for 100 frames" in str(played)
    assert debugger.timeline.branches == [played.branch.parent, played.branch]


def test_a_refusal_and_a_cancel_change_nothing():
    def cancel(share):
        if share > 0.5:
            raise wb.Cancelled

    with pytest.raises(wb.WorkbenchError, match="No agent has played"):
        wb.play_hunch(wb.Debugger("rally"), "ball")
    debugger = playing("rally")
    with pytest.raises(wb.Cancelled):
        wb.play_hunch(debugger, "ball", 30, progress=cancel)
    debugger.poke("lives", 0)
    debugger.step_frame()
    with pytest.raises(wb.WorkbenchError, match="game is over"):
        wb.play_hunch(debugger, "ball")
    assert len(debugger.timeline.branches) == 1
