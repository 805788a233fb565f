"""Outputs and policies that are the user's functions."""

from dataclasses import replace

import h5py
import numpy as np
import pytest

import workbench as wb
from core.study.recordings import STRIDE
from core.support.errors import NotApplicable
from core.vcs.study.own import OWN_CODE
from core.vcs.twin.derivatives import Derivatives
from oracle.protocols import tasks_of
from oracle.protocols.family_tasks import FamilyTasks
from resources.palettes import luminance
from workbench.batch.packs.exporting import export_pack
from workbench.cli import main
from workbench.plugins import loading
from workbench.plugins.own_questions import with_own

PLUGIN = """import workbench as wb

@wb.output("gap")
def gap(ram):
    return ram[1] - ram[2]

@wb.policy("wander")
def wander(ram, screen, rng):
    return wb.Action.LEFT if ram[1] < ram[0] else wb.Action.RIGHT
"""
BRIEF = replace(wb.load_protocol("standard"), horizon=2, states=1, swaps=16, beside=(), naive=())


@pytest.fixture(autouse=True)
def forget_own_code(monkeypatch):
    monkeypatch.setattr(loading, "_LOADED", {})
    before = dict(OWN_CODE)
    OWN_CODE.clear()
    yield
    OWN_CODE.clear()
    OWN_CODE.update(before)


@pytest.fixture
def rally():
    console = wb.Console("rally")
    for _ in range(40):
        console.step(wb.Action.FIRE)
    return console


@pytest.fixture
def plugin(tmp_path):
    (path := tmp_path / "mine.py").write_text(PLUGIN)
    return path


def test_a_function_of_ram_and_screen_has_the_effects_and_slopes_of_its_parts(rally):
    """Cell 100 changes no picture, so runs that drew alike must still be read apart."""
    levels = luminance(rally.save().tv_format)
    both = wb.output("both")(lambda ram, screen: levels[screen[:, :95]].mean(dtype=float) + ram[100])
    task = wb.Task(rally, [0, 0], both, causes=[*range(20), 100])
    parts = [task.replace(output=each) for each in (wb.Region(0, 0, 95, len(rally.screen)), wb.RamByte(100))]
    for measure in (
        lambda task: np.nan_to_num(wb.Oracle(task).effects("all").delta),
        lambda task: Derivatives(task, "exact").gradient(),
        lambda task: task.rerun([[0], [9]], causes=[1]).y,
    ):
        of_screen, of_ram = map(measure, parts)
        assert of_screen.any()
        assert measure(task) == pytest.approx(of_screen + of_ram, abs=1e-6)
    assert Derivatives(parts[1], "exact").gradient()[-1] == 1


def test_a_function_of_ram_draws_nothing_and_may_vanish(rally):
    wb.output("low")(lambda ram: None if ram[100] == 7 else ram[100] - 300)
    task = wb.Task(rally, [0], "low")
    assert task.output.detail == wb.RamByte(0).detail
    y, _, vanished = task.rerun([[7], [8]], causes=[100])
    assert (y[1], vanished.tolist()) == (-292, [True, False])


def test_the_traced_rules_do_not_apply(rally):
    task = wb.Task(rally, [0], wb.output("twice")(lambda ram: 2 * ram[100]))
    with pytest.raises(NotApplicable, match="'exact' has one"):
        wb.explain("saliency", task)
    assert wb.explain("saliency", task, rule="exact").values[100] == 2


def test_a_function_cannot_change_what_it_is_shown(rally):
    @wb.output("wipe")
    def wipe(ram, screen):
        ram[:], screen[:] = 0, 0
        return 1

    task, plain = wb.Task(rally, [0], wipe), wb.Task(rally, [0])
    assert task.y == 1
    assert np.array_equal(task.undisturbed.ram, plain.undisturbed.ram)
    assert np.array_equal(task.undisturbed.screens, plain.undisturbed.screens)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda ram: ram[200], r"output bad raised IndexError in line \d+ of test_own_questions.py"),
        (lambda ram: ram, r"output bad, in line \d+ of test_own_questions.py, must return"),
        (lambda ram: "3", "must return None or one number"),
        (lambda ram: np.inf, "not inf"),
        (lambda: 0, r"function of \(ram, screen\) or \(ram\)"),
    ],
)
def test_a_bad_output_is_named(rally, function, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        _ = wb.Task(rally, [0], wb.output("bad")(function)).y


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda ram, screen, rng: 1 / 0, r"policy bad raised ZeroDivisionError in line \d+"),
        (lambda ram, screen, rng: 18, r"policy bad, in line \d+ .* from 0 to 17, not 18"),
        (lambda ram: 0, r"function of \(ram, screen, rng\)"),
    ],
)
def test_a_bad_policy_is_named(rally, function, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        wb.Task(rally, [0], policy=wb.policy("bad")(function)).system.recordings((), "methods")


def test_a_function_that_is_defined_again_inherits_no_result(rally):
    first, second = (wb.Task(rally, [0], wb.output("same")(lambda ram, n=n: n)) for n in (1, 2))
    assert [np.nanmax(task.system.recorded_output(task.output)) for task in (first, second)] == [1, 2]


def test_a_policy_plays_both_splits_and_no_two_episodes_alike(rally):
    wander = wb.policy("wander", warm_up=200, frames=1600)(lambda ram, screen, rng: 3 + (ram[1] < ram[0]))
    task = wb.Task(rally, [0], wb.RamByte(1), policy=wander)
    seen, held_out = (task.system.recordings((), split) for split in ("methods", "held-out"))
    assert (seen.ram.shape, np.unique([seen.actions, held_out.actions]).tolist()) == ((10, 1600, 128), [3, 4])
    assert len({episode.tobytes() for episode in (*seen.ram, *held_out.ram)}) == 20
    assert (seen.ages[:, 0] > 200).all()
    y = task.system.recorded_output(task.output)[:, ::STRIDE]  # This plays the episodes a second time.
    assert np.array_equal(y[~np.isnan(y)], seen.ram[:, ::STRIDE, 1][~np.isnan(y)])
    moments = task.replace(output=wb.RamByte(2)).system.first(1).moments("methods")
    assert [moment.policy for moment in moments] == [wander] * 16


def test_a_policy_picks_the_actions_of_states_and_events():
    def choose(ram, screen=None, rng=None):
        return 3 + int(ram[1] < ram[0])

    protocol = with_own(wb.load_protocol("claims"), policy=wb.policy("strict", sticky=0)(choose))
    moment = tasks_of(protocol).moment(rom := wb.load_rom("rally"), 0)
    for task in (moment, next(FamilyTasks(protocol)._events(moment))):
        (console := wb.Console(rom)).restore(task.state)
        for action in task.actions[:15]:
            assert action == choose(console.ram)
            console.step(action)
        assert task.system.policy.name == "strict"


def test_other_code_has_another_digest_and_none_changes_nothing(plugin):
    claims = wb.load_protocol("claims")
    assert with_own(claims) == claims
    assert not {"policy", "own_outputs", "code"} & claims.settings.keys()
    assert wb.load_plugin(plugin) == []
    digests = [with_own(BRIEF, *own).digest for own in ([], [["gap"]], [[], "wander"], [["gap"], "wander"])]
    plugin.write_text(PLUGIN.replace("ram[2]", "ram[3]"))
    wb.load_plugin(plugin)
    assert len({*digests, with_own(BRIEF, ["gap"]).digest}) == 5
    with pytest.raises(wb.WorkbenchError, match="published tasks are fixed"):
        with_own(wb.load_protocol("published"), policy="wander")


def test_a_plugin_that_fails_leaves_the_earlier_functions(plugin):
    wb.load_plugin(plugin)
    before = dict(OWN_CODE)
    plugin.write_text(PLUGIN + "1 / 0")
    with pytest.raises(wb.WorkbenchError):
        wb.load_plugin(plugin)
    assert before == OWN_CODE


def test_a_session_holds_only_the_names(rally, plugin, tmp_path):
    wb.load_plugin(plugin)
    task = wb.Task(rally, [0], "gap", policy="wander")
    wb.save_session(wb.Session(task.rom, [wb.Study(task)]), tmp_path / "own.h5")
    OWN_CODE.clear()
    wb.save_session(wb.load_session(tmp_path / "own.h5"), tmp_path / "own.h5")  # With no plug-in.
    with h5py.File(tmp_path / "own.h5") as file:
        assert file["studies/0"].attrs["y"] == task.y
    [study] = wb.load_session(tmp_path / "own.h5").studies
    with pytest.raises(wb.WorkbenchError, match=r"no output called 'gap'.*--plugin"):
        _ = study.task.y
    wb.load_plugin(plugin)
    assert (study.task.y, study.task.system.policy.name) == (task.y, "wander")


def test_a_run_in_workers_says_what_it_asked_and_can_be_rebuilt(plugin, tmp_path):
    (rules := tmp_path / "brief.toml").write_text(
        "horizon = 2\nstates = 1\nswaps = 16\nbeside = []\nnaive = []"
    )
    run = ["score", "--games", "rally", "--methods", "occlusion", "--jobs", "1", "--protocol", str(rules)]
    run += ["--out", str(out := tmp_path / "out"), "--outputs", "gap", "--policy", "wander"]
    assert main(run) == 2
    assert main([*run, "--plugin", str(plugin)]) == 0
    OWN_CODE.clear()
    board = wb.load_leaderboard(out)
    assert [(each.regime, each.output) for each in board.tasks] == [("gap", "the output gap")]
    assert next(row.F for row in board.methods if row.id == "occlusion") > 0.5
    for file in (out / "leaderboard.md", next(out.rglob("*.html"))):
        assert "brief with the policy wander and the output gap" in file.read_text("utf-8")
    with pytest.raises(wb.WorkbenchError, match="--plugin"):
        wb.rebuild_task(board.tasks[0], board.protocol)
    wb.load_plugin(plugin)
    task = wb.rebuild_task(board.tasks[0], board.protocol)
    assert (task.output.name, task.system.policy.name) == ("gap", "wander")
    plugin.write_text(PLUGIN + "# Edited.")
    wb.load_plugin(plugin)
    with pytest.warns(UserWarning, match="has changed since the run"):
        wb.rebuild_task(board.tasks[0], board.protocol)


def test_they_reach_the_workers_of_a_cluster(plugin, tmp_path):
    distributed = pytest.importorskip("distributed")
    wb.load_plugin(plugin)
    run = {
        "games": ["rally"],
        "methods": ["tuning"],
        "protocol": BRIEF,
        "outputs": ["gap"],
        "policy": "wander",
    }
    with distributed.LocalCluster(
        1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        far = wb.run_leaderboard(tmp_path / "far", scheduler=cluster.scheduler_address, **run)
    assert (far.failures, [each.output for each in far.tasks]) == ((), ["the output gap"])
    assert next(row.F for row in far.methods if row.id == "tuning") is not None


def test_a_pack_has_them_unless_it_is_of_claims(plugin, tmp_path, capsys):
    (rules := tmp_path / "brief.toml").write_text("horizon = 2\nstates = 1\nswaps = 16\nbeside = []")
    pack = ["pack", "--games", "rally", "--outputs", "gap", "--policy", "wander", "--plugin", str(plugin)]
    out = tmp_path / "pack"
    assert main([*pack, "--protocol", str(rules), "--out", str(out)]) == 0
    assert main([*pack, "--protocol", "claims", "--out", str(tmp_path / "contest")]) == 2
    assert "holds no code" in capsys.readouterr().err
    with h5py.File(out / "tasks.h5") as file:
        played = wb.Task(wb.Console("rally"), policy="wander").system.recordings((), "methods")
        assert np.array_equal(next(iter(file["play"].values()))["ram"], played.ram)
        assert list(file["tasks"]) == ["rally-0-gap", "rally-0-graph"]
    OWN_CODE.clear()
    (answer := tmp_path / "mine.csv").write_text("task,cause,weight\nrally-0-gap,1,1\n")
    assert main(["score-pack", str(out), str(answer), "--out", str(tmp_path / "scored")]) == 0
    assert {row.id: row.F for row in wb.load_leaderboard(tmp_path / "scored").methods}["mine"] > 0


def test_a_pack_refuses_two_plays_of_one_game(plugin, rally, tmp_path):
    wb.load_plugin(plugin)
    studies = [wb.Study(wb.Task(rally, [0], wb.RamByte(1), [1, 3], each)) for each in (None, "wander")]
    wb.save_session(wb.Session(rally.rom, studies), session := tmp_path / "two.h5")
    with pytest.raises(wb.WorkbenchError, match="differ in their policy"):
        export_pack(tmp_path / "pack", sessions=[session], protocol=BRIEF)


def test_a_copied_script_names_the_functions_and_loads_their_file(plugin):
    from workbench.app.panels.explainer.script import replay_lines, script

    wb.load_plugin(plugin)
    (debugger := wb.Debugger("rally")).run(5)
    task = wb.Task(debugger.console, [0], "gap", policy="wander")
    text = script(task, replay_lines(task, debugger.export(), "rally", lambda _: None), [], BRIEF)
    OWN_CODE.clear()
    exec(text, made := {})
    assert (made["task"].y, made["task"].system.policy.name) == (task.y, "wander")
