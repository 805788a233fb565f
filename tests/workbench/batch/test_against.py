"""Comparisons with an earlier run, and sweeps."""

import json
import shutil
from dataclasses import replace
from unittest.mock import patch

import pytest

import workbench as wb
from core.reporting.leaderboard import Origin
from core.study.claims import CLAIMS
from core.study.method import REGISTRY
from tests.support.claims import QUICK, PlayedSource
from workbench.batch import running
from workbench.batch.against import EarlierRun
from workbench.batch.jobs import run_job
from workbench.batch.running import score_sources
from workbench.batch.sweeps import read_entry, row_id, swept, values_of
from workbench.cli import main

BRIEF = replace(wb.load_protocol("standard"), name="brief", horizon=2, states=2, outputs=("ram",), beside=())
GATES = [
    PlayedSource(Origin(f"gates {d}", f"md5 {d}"), f"gates {d}", (1, 1, 0, d, 1, 1, 1 - d)) for d in (0, 1)
]


@pytest.fixture(scope="module", autouse=True)
def ran():
    """The ids of the jobs that have run, which they do in this process."""
    ids = []

    def run_here(jobs, _cores, _progress):
        for job in jobs:
            ids.extend(each.id for each in job.entrants)
            yield job, run_job(job)

    wb.list_methods()
    with patch.object(running, "run_locally", run_here), patch.dict(REGISTRY):

        @wb.method("unstated", access=wb.Access.INTERVENE)
        def unstated(subject, *, more: list[int] = (), scale: float = 1.0):
            return abs(subject.rerun(subject.alone(0)) - subject.y)

        @wb.method("guess", access=wb.Access.NONE, claim="necessity")
        def guess(subject):
            return subject.rng.random(len(subject.causes))

        yield ids


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "field"
    methods = ["occlusion:donors=1", "random", "unstated", "granger"]
    wb.run_leaderboard(out, games=["rally"], methods=methods, protocol=BRIEF)
    return out


def rows(board):
    return {row.id: replace(row, seconds=0) for row in board.methods}


def test_a_comparison_runs_only_what_is_named_and_gives_the_rows_of_a_whole_run(field, tmp_path, ran):
    notices, new = [], ["occlusion:donors=2"]
    ran.clear()
    board = wb.run_leaderboard(tmp_path / "new", methods=new, against=field, notify=notices.append)
    assert ran == new * 2
    assert "2 states of 1 game. --games" in notices[0]
    shutil.copytree(field, tmp_path / "whole")
    whole = wb.run_leaderboard(tmp_path / "whole", games=["rally"], methods=list(rows(board)), protocol=BRIEF)
    assert rows(board) == rows(whole)
    F = {row.id: row.F for row in board.methods if row.form == "map"}
    leads = {each.other: each.difference for each in board.differences}
    assert leads == pytest.approx({id: F[new[0]] - F[id] for id in F if id not in new}, abs=1e-4)
    assert next(each.verdict for each in board.differences if each.other == "random") == "ahead"
    assert wb.load_leaderboard(tmp_path / "new").differences == board.differences
    frame = board.to_frame().set_index("id")
    assert frame[f"{new[0]} minus"].dropna().to_dict() == leads
    assert frame.loc["random", f"{new[0]} minus_low"] > 0
    assert "<td>ahead</td>" in board._repr_html_()
    for name in ("leaderboard.md", "report.html"):
        assert "occlusion:donors=2 against field: faithfulness" in (tmp_path / "new" / name).read_text(
            encoding="utf-8"
        )


def test_a_method_that_the_run_has_takes_its_own_place_on_a_subset(field, tmp_path, capsys):
    words = ["score", "--methods", "random", "--against", str(field), "--games", "rally", "--states", "1"]
    assert main([*words, "--out", str(tmp_path)]) == 0
    said, board = capsys.readouterr(), wb.load_leaderboard(tmp_path)
    assert "random is in field already" in said.err
    assert "random against field: faithfulness" in said.out
    earlier = [each for each in wb.load_leaderboard(field).records if each.origin.episode == 0]
    assert len(board.records) == len(earlier)
    assert {each.method: each.score for each in board.records} == {e.method: e.score for e in earlier}
    assert "--against" in board.command
    assert {each.interval for each in board.differences} == {None}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"methods": []}, "needs --methods"),
        ({"protocol": "claims"}, "has the protocol brief"),
        ({"outputs": ["position"]}, "same outputs"),
        ({"seed": 5}, "use --seeds"),
        ({"states": 3}, "has 2 states of a game, not 3"),
        ({"games": ["pong"]}, "pong is not in the run 'field'. Its games are rally"),
    ],
)
def test_what_contradicts_the_run_is_refused(field, tmp_path, options, words):
    with pytest.raises(wb.WorkbenchError, match=words):
        wb.run_leaderboard(tmp_path, against=field, **{"methods": ["random"]} | options)


def test_the_default_protocol_contradicts_the_run_once_it_is_named(field, tmp_path, capsys):
    words = ["score", "--methods", "random", "--against", str(field), "--out", str(tmp_path)]
    assert main([*words, "--protocol", "standard"]) != 0
    assert "has the protocol brief" in capsys.readouterr().err


def test_a_run_is_not_overwritten_and_needs_its_records(field, tmp_path):
    with pytest.raises(wb.WorkbenchError, match="would overwrite"):
        wb.run_leaderboard(field, methods=["random"], against=field)
    with pytest.raises(wb.WorkbenchError, match="has no records"):
        wb.run_leaderboard(tmp_path, methods=["random"], against=field / "leaderboard.json")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"output":"', '"output":"another ', "no longer has the tasks"),
        ('"emulator_revision": ', '"emulator_revision": 9', "revision 9"),
        ('"rom_md5":"', '"rom_md5":"0', "needs the ROM of rally"),
    ],
)
def test_tasks_that_have_changed_are_refused(field, tmp_path, old, new, words):
    copy = shutil.copytree(field, tmp_path / "copy")
    (copy / "leaderboard.json").write_text((field / "leaderboard.json").read_text().replace(old, new))
    with pytest.raises(wb.WorkbenchError, match=words):
        wb.run_leaderboard(tmp_path / "out", methods=["random"], against=copy)


def test_under_claims_a_comparison_meets_the_problems_of_a_whole_run(tmp_path, ran):
    new = ["occlusion", "acdc", "granger", "unstated"]
    whole = score_sources(tmp_path / "whole", GATES, [*new, "lesions"], QUICK)
    score_sources(tmp_path / "field", GATES, ["lesions"], QUICK)
    ran.clear()
    board = score_sources(tmp_path / "new", GATES, new, QUICK, earlier=EarlierRun(tmp_path / "field"))
    assert set(ran) == set(new)
    assert not board.failures

    def marks(board):
        return {(each.method, each.origin, each.budget): each.marks for each in board.records}

    assert marks(board) == marks(whole)
    assert {
        (each.method, each.other, each.claim, each.budget): each.difference for each in board.differences
    } == {
        (row.id, other, row.claim, row.budget): lead.score
        for row in whole.claims
        for other, lead in row.differences.items()
        if row.id in new
    }
    lead = next(each for each in board.differences if each.method == "occlusion")
    frame = board.to_frame().set_index(["id", "claim", "budget"])
    assert frame["occlusion minus"][lead.other, lead.claim, lead.budget] == lead.difference
    assert "occlusion minus_low" in board._repr_html_()
    assert "acdc against field: circuit" in (tmp_path / "new" / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("claim", CLAIMS)
def test_the_problems_of_one_claim_are_as_they_are_among_all(claim):
    tasks = [study.task for study in GATES[0].studies(QUICK)]
    among_all = [each for each in GATES[0].problems(tasks, QUICK, 1) if each.claim == claim]
    alone = GATES[0].problems(tasks, QUICK, 1, [claim])
    assert [(each.task, each.seed, each.families) for each in alone] == [
        (each.task, each.seed, each.families) for each in among_all
    ]


def test_each_setting_budget_and_seed_is_a_row_that_resumes_apart(field, tmp_path, ran):
    out = shutil.copytree(field, tmp_path / "out")
    options = {"games": ["rally"], "protocol": BRIEF, "states": 1}
    board = wb.run_leaderboard(out, methods=["occlusion"], budgets=[60, 900], seeds=[0, 1], **options)
    found = rows(board)
    assert found["occlusion:budget=60:seed=1"].title == "Occlusion (budget=60, seed=1)"
    assert found["occlusion:budget=60:seed=0"].frames <= 60 < found["occlusion:budget=900:seed=0"].frames
    assert found["occlusion:budget=60:seed=0"].family == "intervention"
    ran.clear()
    entries = ["occlusion:seed=1:budget=60", "random:seed=0", "random:seed=1", "random"]
    again = rows(wb.run_leaderboard(out, methods=entries, **options))
    assert ran == ["random:seed=0", "random:seed=1"]
    assert again["random"].F == again["random:seed=0"].F != again["random:seed=1"].F


def test_under_claims_rows_have_seeds_and_the_exact_row_stands_once(tmp_path):
    entries = ["saliency", "saliency:rule=exact", "guess", "guess:seed=0", "guess:seed=1"]
    board = score_sources(tmp_path, GATES[:1], entries, replace(QUICK, seeds=1))
    marks = {id: [each.marks for each in board.records if each.method == id] for id in entries}
    assert len(marks["saliency"]) == len(marks["saliency:rule=exact"]) > 0
    assert marks["guess"] == marks["guess:seed=0"] != marks["guess:seed=1"]
    assert "Guess (seed=1)" in {row.title for row in board.claims}
    with pytest.raises(wb.WorkbenchError, match="use --budgets"):
        score_sources(tmp_path, GATES, ["lime:budget=8"], QUICK)


def test_under_claims_the_budgets_are_those_of_the_tables(tmp_path):
    with patch.object(running, "find_sources", return_value=GATES[:1]):
        wb.run_leaderboard(tmp_path, methods=["occlusion"], protocol="claims", budgets=[40, 20])
    written = json.loads((tmp_path / "leaderboard.json").read_text())["claims"]
    assert {row["budget"] for row in written} == {20, 40}


def test_equal_settings_have_one_id():
    method, settings = read_entry("unstated:seed=$10: scale=2 :more=[1, 0x2]")
    assert row_id(method.id, settings) == "unstated:more=1+2:scale=2.0:seed=16"
    assert values_of(method.id, settings) == {"more": [1, 2], "scale": 2.0, "seed": 16}
    assert swept(["lime:seed=7", "rise"], [], [1]) == ["lime:seed=7", "rise:seed=1"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--methods occlusion:donor=1", "donors"),
        ("--methods occlusion:donors=many", "must be"),
        ("--methods occlusion:donors", "a name and a value"),
        ("--methods occlusion:seed=1:seed=2", "sets seed twice"),
        ("--methods occlusion:donors=1,seed=2", "with colons"),
        ("--methods unstated:more=1,2", "with +"),
        ("--seeds one", "whole numbers"),
        ("--budgets 0", "budget must be"),
    ],
)
def test_bad_settings_are_named(options, words, tmp_path, capsys):
    assert main(["score", *options.split(), "--out", str(tmp_path)]) != 0
    assert words in capsys.readouterr().err
