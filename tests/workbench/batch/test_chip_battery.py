"""The battery, on a netlist of our own."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import workbench as wb
from core.chip.luminance import beam_luminance
from core.chip.system import ChipSystem
from core.reporting.leaderboard import Means
from core.study.truth import Truth
from oracle.protocols import score
from resources.palettes import luminance
from tests.support.netlists import FOLDER, needs_6502
from tests.workbench.batch.test_results import shown, table_rows
from workbench.batch.agreement import rank_agreement
from workbench.batch.chip import battery
from workbench.batch.chip.analyses import ANALYSES, Bench
from workbench.batch.chip.lesion_counts import PAPERS_GAMES, LesionVerdicts, lesion_analysis, lesion_verdicts
from workbench.batch.chip.sources import Behaviour, chip_protocol, chip_sources
from workbench.cli import main
from workbench.evaluation import Evaluator

LATCH = Behaviour(wb.demo_netlist("latch"))
PROTOCOL = chip_protocol(LATCH, 4, 1, 0)
COMMAND = ["chip", "--demo", "adder", "--methods", "lesions,uniform,saliency,connectomics", "--states", "2"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("adder")
    assert main([*COMMAND, "--jobs", "1", "--out", str(out)]) == 0
    return out


def test_the_demonstration_writes_a_leaderboard_and_eight_scored_analyses(folder):
    board = wb.load_leaderboard(folder)
    rows = {row.id: row.F for row in board.methods}
    assert [rows[id] for id in ("oracle", "oracle_graph", "uniform")] == pytest.approx([1, 1, 0])
    assert rows["lesions"] > 0.5
    assert rows["saliency"] is None
    assert board.command.startswith("vcs-workbench chip --demo adder")
    *analyses, _ = board.appendix.analyses
    assert [bool(each.plots and each.truth and each.score is not None) for each in analyses] == [True] * 8
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "nodes of the adder" in report
    assert "Atari 2600 game" not in report
    assert report.count('<h3 id="analysis-') == 9
    assert (folder / "paper/figure-analysis-8.pdf").is_file()


def test_it_resumes_and_does_no_work_twice(folder, monkeypatch, capsys):
    before = wb.load_leaderboard(folder)
    for name in ("lesion_verdicts", "Bench"):
        monkeypatch.setattr(battery, name, lambda *_: None)
    monkeypatch.setattr("workbench.batch.running.run_locally", None)
    monkeypatch.setattr("workbench.batch.export.writing.draw_figures", lambda _: {})
    monkeypatch.setattr("workbench.batch.export.writing._write", lambda _, files: written.update(files))
    written = {}
    assert main([*COMMAND, "--out", str(folder)]) == 0
    assert written["leaderboard.json"] == before.to_json()
    assert "Spearman" in capsys.readouterr().out


def test_a_method_is_placed_in_an_earlier_run_without_its_analyses(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(battery, "lesion_verdicts", None)
    monkeypatch.setattr("workbench.batch.running.write_leaderboard", lambda *_: None)
    options = {"demo": "adder", "methods": ["occlusion"], "against": folder, "states": 1, "jobs": 1}
    board = wb.run_chip_battery(tmp_path, **options)
    gains = {each.other: each.difference for each in board.differences}
    assert gains["uniform"] > 0.5
    assert len(board.appendix.analyses) == 1
    with pytest.raises(wb.WorkbenchError, match="not chip-5-nodes"):
        wb.run_chip_battery(tmp_path, nodes=5, **options)


@needs_6502
def test_moments_come_in_both_phases_of_the_clock():
    game = Behaviour(FOLDER, wb.load_rom("pitfall"))
    assert [int(game.system(0, episode).start.clock) for episode in (0, 1)] in ([0, 1], [1, 0])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"demo": "ader"}, "adder"),
        ({"demo": "adder", "games": ["pong"]}, "takes no games"),
        ({"demo": "adder", "methods": ["oclusion"]}, "occlusion"),
        ({"demo": "adder", "nodes": 1}, "number of nodes"),
        ({"demo": "adder", "states": 0}, "states"),
        ({"netlist": "nowhere"}, "nowhere"),
        ({"demo": "adder", "methods": ["lime"], "against": "standard"}, "the protocol standard"),
    ],
)
def test_bad_options_leave_nothing_behind(options, complaint, tmp_path):
    with pytest.raises(wb.WorkbenchError, match=complaint):
        wb.run_chip_battery(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_damaged_figure_is_refused(folder, tmp_path):
    plain = json.loads((folder / "leaderboard.json").read_bytes())
    plain["appendix"]["analyses"][0]["plots"][0]["names"] = []
    (tmp_path / "board.json").write_text(json.dumps(plain), encoding="utf-8")
    with pytest.raises(wb.WorkbenchError, match="not a leaderboard"):
        wb.load_leaderboard(tmp_path / "board.json")


@pytest.mark.parametrize("name", ["latch", "counter"])
def test_every_analysis_suits_the_other_small_netlists(name):
    bench = Bench(Behaviour(wb.demo_netlist(name)), PROTOCOL, 1)
    connectome, *others = (analyse(bench) for analyse in ANALYSES)
    assert connectome.score > connectome.chance
    assert all(np.isfinite(plot.values).all() for each in others for plot in each.plots)


def test_the_neuroscience_methods_are_scored_on_the_latch():
    (study,) = chip_sources(LATCH, 4, 1)[0].studies(PROTOCOL)
    evaluator = Evaluator(PROTOCOL, wb.Oracle(study.task, 1))
    for method in wb.list_methods():
        if method.tradition == "neuroscience":
            assert evaluator.evaluate(study, method.id).score.F is not None, method.id


def test_naming_any_member_of_a_class_counts():
    def F(said, true, lag=None):
        true, swapped = np.array(true, float), np.eye(4, dtype=bool)
        changed = swapped @ true > 0
        others = {"classes": np.array([0.0, 0, 1, 2])}
        truth = Truth(true, np.ones(true.shape, bool), swapped, changed, PROTOCOL, lag, others=others)
        return score(
            wb.Graph(np.array(said, float)) if lag else wb.Attribution(np.array(said, float)), truth
        ).F

    def edges(*pairs):
        return [[(source, target) in pairs for target in range(4)] for source in range(4)]

    assert F([0, 1, 0, 0], [1, 0, 0, 0]) == pytest.approx(1)
    assert F([0, 0, 1, 0], [1, 0, 0, 0]) == pytest.approx(-0.5)
    assert F(edges((1, 2), (0, 1)), edges((0, 2)), 1) == pytest.approx(1)
    assert F(edges((2, 1)), edges((0, 2)), 1) < 0


def test_lesions_are_counted_by_the_games_that_they_kill():
    games = [Behaviour(None, wb.load_rom(name)) for name in PAPERS_GAMES]
    lethal = [[0, 1, 1, 1, 0], [0, 0, 1, 1, 0], [0, 0, 0, 1, 1]]
    own = [LesionVerdicts(tuple(map(bool, each)), tuple(each)) for each in lethal]
    analysis = lesion_analysis(games, {"off": own})
    assert analysis.table[1:] == (
        ("published", "1,565", "186", "200", "1,560", "98", "49", "39"),
        ("stuck off", "1", "2", "1", "1", "1", "0", "1"),
    )
    assert analysis.score == 1
    assert [row[0] for row in lesion_analysis(games[:2], {"off": own[:2]}).table[1:]] == ["stuck off"]
    assert min(lesion_verdicts(LATCH, "off", 1, None).disturbs) > 0


def test_rankings_that_are_the_same_or_reversed():
    board = wb.load_leaderboard(battery.shipped_leaderboards()["standard"])
    rows = [replace(row, games={"one": Means(row.F, None, None)}) for row in board.methods]
    upturned = [replace(row, F=-row.F, games={"one": Means(-row.F, None, None)}) for row in rows]
    same, reverse = (replace(board, methods=tuple(each)) for each in (rows, upturned))
    assert (rank_agreement(same, same).score, rank_agreement(same, same).interval) == (1, (1, 1))
    assert rank_agreement(reverse, same).score == -1
    assert rank_agreement(same, same).text.endswith("come in the same order.")
    assert "not come in the same order. `occlusion` leads on games, and" in rank_agreement(reverse, same).text
    assert rank_agreement(replace(board, methods=board.methods[:3]), board).score is None


def test_the_chips_tasks_are_not_mistaken_for_a_games(tmp_path):
    board = wb.load_leaderboard("chip")
    with pytest.raises(wb.WorkbenchError, match="not about a game's cells"):
        wb.run_leaderboard(tmp_path, methods=["lime"], against="chip")
    with pytest.raises(wb.WorkbenchError, match="not about a game's cells"):
        wb.rebuild_task(board.tasks[0], board.protocol)


def test_the_manual_says_what_the_shipped_run_says():
    board = wb.load_leaderboard("chip")
    page = (Path(__file__).parents[3] / "docs/concepts/chip.md").read_text("utf-8")
    assert board.protocol == chip_protocol(Behaviour(None, wb.load_rom("pitfall")), 256, 4, 0)
    assert (sorted(board.games), board.failures) == (sorted(PAPERS_GAMES), ())
    assert board.records
    *analyses, ranks = board.appendix.analyses
    rows = [tuple(row.values()) for row in table_rows("Scoring methods", page)]
    assert [(title, *scores) for title, _, *scores in rows[:8]] == [
        (each.title, shown(each.score), shown(each.chance)) for each in analyses
    ]
    assert rows[8:] == [row[:5] for row in analyses[1].table[1:]]
    assert ranks == rank_agreement(board, wb.load_leaderboard("standard"))
    _, count, rho, interval = ranks.table[1]
    assert f"{rho} over {count} maps (95% interval {interval})" in " ".join(page.split())


def test_an_electrode_hears_what_lies_near_it_on_the_die():
    system = ChipSystem.of(wb.Simulator(LATCH.netlist), 1)
    (only,) = np.flatnonzero(LATCH.netlist.gates == LATCH.netlist.node("d"))
    assert system.as_cause("d").place == system.transistors[only].place != system.as_cause("stored").place


@needs_6502
def test_the_luminance_is_that_of_the_finished_picture():
    console = wb.Console("pitfall")
    for _ in range(80):
        console.step()
    chip = wb.ConsoleChip(console, FOLDER)
    console.step()
    chip.run(200)
    chip.run(2 * (76 * (console.rom.game.first_line + 100) - chip.cycle))
    system, seen = ChipSystem.of(chip, 100), []
    for _ in range(76):
        chip.run(2)
        seen.append(beam_luminance(chip))
    row = luminance(console.tv_format)[console.screen[100, ::3]].tolist()
    assert len(set(row)) > 1
    assert seen == [0] * 22 + row
    assert system.task("luminance").y == seen[49]
