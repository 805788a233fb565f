"""Runs under "claims": on the gates, on a session and on a generated cartridge."""

from dataclasses import fields, replace
from unittest.mock import patch

import numpy as np
import pytest

import workbench as wb
from core.reporting.leaderboard import Origin, load_leaderboard
from core.study.ledger import BYPASSED
from core.study.method import REGISTRY
from oracle.claims.judges import CONTROLS
from tests.support import circuits as c
from tests.support.claims import PROTOCOL, QUICK, PlayedSource, generated_problems
from workbench.batch import running
from workbench.batch.cache import Cache
from workbench.batch.claims.answering import Sitting
from workbench.batch.jobs import Entrant, Job, run_job
from workbench.batch.running import score_sources
from workbench.batch.sources import GameSource, find_sources, rebuild_task
from workbench.cli import main
from workbench.plugins import loading

PLUGIN = """
import numpy as np, workbench as wb

@wb.method("stated", access=wb.Access.NONE, claim=["relevance", "necessity"])
def stated(subject):
    return np.eye(7)[0]

@wb.method("by_kind", access=wb.Access.INTERVENE)
def by_kind(subject):
    rise = subject.rerun(subject.alone(1)) - subject.rerun(subject.alone(0))
    return wb.Attribution(rise, "slope")

@wb.method("by_annotation", access=wb.Access.NONE)
def by_annotation(subject) -> wb.Circuit:
    return wb.Circuit(subject.rng.random((len(subject.cuts), 7)), subject.cuts)

@wb.method("fickle", access=wb.Access.NONE, claim="necessity")
def fickle(subject):
    return [1, 1 // int(subject.values[3] == 0), 0, 0, 0, 0, 0]

@wb.method("prying", access=wb.Access.NONE, claim="necessity")
def prying(subject):
    return wb.Oracle(subject._task).effects("seen").importance()
"""
OURS = ["occlusion", "lesions", "granger", "saliency", "acdc", "random"]
METHODS = [*OURS, "stated", "by_kind", "by_annotation", "fickle", "prying"]
SOURCES = [
    PlayedSource(Origin(f"gates {d}", f"md5 {d}"), f"gates {d}", (1, 1, 0, d, 1, 1, 1 - d)) for d in (0, 1)
]


@pytest.fixture(scope="module", autouse=True)
def plugin(tmp_path_factory):
    (path := tmp_path_factory.mktemp("plugin") / "entrants.py").write_text(PLUGIN)
    wb.list_methods()
    with patch.dict(REGISTRY), patch.dict(loading._LOADED):
        yield wb.load_plugin(path)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("gates")


@pytest.fixture(scope="module")
def board(out):
    return score_sources(out, SOURCES, METHODS, QUICK, jobs=1)


def rows(board, claim):
    return {row.id: row for row in board.claims if (row.claim, row.budget) == (claim, 64)}


def untimed(records):
    return [replace(each, cost=replace(each.cost, seconds=0)) for each in records]


def test_it_runs_on_a_system_that_is_not_the_console(board, out):
    assert {row.claim for row in board.claims} == {"necessity", "slope", "circuit", "relevance", "wiring"}
    assert {failure.method for failure in board.records if failure.error} == {"fickle"}
    found = rows(board, "necessity")
    assert set(found) == {*CONTROLS, "reference", "occlusion", "lesions", "stated", "fickle", "prying"}
    assert (found["ceiling"].score, found["uniform"].score) == (1, 0.3333)
    assert found["reference"].score > 0.95
    assert rows(board, "wiring")["granger"].family == "observation"
    assert load_leaderboard(out).claims == board.claims


def test_a_method_that_needs_what_the_system_lacks_has_a_reason_and_no_row(board):
    reasons = {each.score.reason for each in board.records if each.method == "saliency"}
    assert ["needs gradients" in reason for reason in reasons] == [True]
    assert "saliency" not in rows(board, "slope")


def test_every_row_is_whole_and_its_intervals_hold_its_scores(board):
    for row in board.claims:
        unranked = row.role != "method" or row.family == "flagged"
        missing = {field.name for field in fields(row) if getattr(row, field.name) in (None, "")}
        assert missing == ({"rank", "rank_low", "rank_high"} if unranked else set())
        assert unranked or 1 <= row.rank_low <= row.rank <= row.rank_high
        assert (row.budget in QUICK.budgets, row.runs <= row.budget, row.tasks) == (True, True, 2)
        assert "plain" in row.families
        assert set(row.differences) == set(rows(board, row.claim)) - {row.id}
        for estimate in (row, *row.families.values(), *row.differences.values()):
            assert estimate.low <= estimate.score <= estimate.high


def test_only_a_method_that_draws_answers_three_times(board):
    seeds = {(each.method, len(each.marks)) for each in board.records if each.marks}
    assert {count for method, count in seeds if method in ("occlusion", "by_annotation", "random")} == {3}
    assert {count for method, count in seeds if method in ("by_kind", "stated", "granger", "ceiling")} == {1}
    drawn = [each for each in board.records if len(each.marks) == 3]
    assert all(each.score.value == pytest.approx(np.mean(each.marks), abs=1e-5) for each in drawn)
    assert any(len(set(each.marks)) == 3 for each in drawn)


def test_a_plug_in_enters_the_claims_that_it_states_or_else_its_results(board):
    entered = {id: {(row.claim, row.home) for row in board.claims if row.id == id} for id in METHODS}
    assert entered["stated"] == {("relevance", True), ("necessity", False)}
    assert (entered["by_kind"], entered["by_annotation"]) == ({("slope", True)}, {("circuit", True)})
    row = rows(board, "slope")["by_kind"]
    assert (row.score, row.runs, row.family) == (1, 14, "intervention")
    assert set(row.read_as) == {"necessity", "circuit", "relevance"}
    assert row.read_as["necessity"] > 0.95


def test_a_method_that_fails_on_one_state_has_nothing_there(board):
    answered, failed = (each for each in board.records if each.method == "fickle")
    assert "ZeroDivisionError" in failed.error
    row = rows(board, "necessity")["fickle"]
    assert (row.score, row.failed) == (pytest.approx(answered.score.value / 2, abs=1e-4), 1)


def test_a_method_that_goes_round_its_subject_is_flagged_and_not_ranked(board):
    found = rows(board, "necessity")
    assert (found["prying"].score, found["prying"].family, found["prying"].rank) == (1, "flagged", None)
    assert min(row.rank for row in found.values() if row.rank) == 1
    assert {each.method for each in board.records if BYPASSED in each.warnings} == {"prying"}


def in_this_process(done):
    def run_locally(pending, *_options):
        done.extend((job.source.origin.game, *(each.id for each in job.entrants)) for job in pending)
        return ((job, run_job(job)) for job in pending)

    return patch.object(running, "run_locally", run_locally)


def test_a_run_resumes_and_repeats_only_what_failed(board, out):
    with in_this_process(done := []):
        again = score_sources(out, SOURCES, METHODS, QUICK, notify=done.append)
    assert done[0].startswith("Resuming")
    assert done[1:] == [("gates 1", "fickle")]
    assert (again.records, again.claims) == (board.records, board.claims)


def test_a_state_that_cannot_be_set_fails_alone(tmp_path):
    broken = PlayedSource(Origin("broken", "md5"), "broken", (1, 1))
    with in_this_process([]):
        board = score_sources(tmp_path, [broken, SOURCES[0]], ["lesions"], QUICK)
    failed = [(each.origin.game, each.method) for each in board.records if each.error]
    assert failed == [("broken", id) for id in ("oracle", "reference", "lesions")]
    assert {(row.tasks, row.failed) for row in rows(board, "necessity").values()} == {(1, 0)}


def test_a_cluster_gives_the_same_records(board, tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(1, 1, host="127.0.0.1", dashboard_address=None) as cluster:
        found = score_sources(tmp_path, SOURCES, METHODS, QUICK, scheduler=cluster.scheduler_address)
    assert (untimed(found.records), found.claims) == (untimed(board.records), board.claims)


def test_a_session_is_asked_about_its_own_tasks_which_can_be_rebuilt(tmp_path):
    task = c.circuit(c.CANCELLED, [c.A, c.B, c.RELAY, c.MIRROR, c.CANCELLED, wb.Cause.input(1)], horizon=2)
    wb.save_session(wb.Session(task.rom, [wb.Study(task)]), path := tmp_path / "one.h5", embed_rom=True)
    with in_this_process([]):
        board = wb.run_leaderboard(tmp_path / "out", sessions=[path], methods=["kernel_shap"], protocol=QUICK)
    assert not board.failures
    origins = {each.origin.claim: each.origin for each in board.records}
    assert set(origins) == {"necessity", "slope", "relevance", "wiring", "circuit"}
    assert (origins["necessity"].horizon, origins["wiring"].horizon) == (2, 1)
    assert rebuild_task(origins["necessity"], QUICK) == task
    assert rebuild_task(origins["wiring"], QUICK).causes == task.causes[:-1]


def test_the_seed_changes_the_tasks(tmp_path):
    def tasks(*seed):
        with patch.object(running, "score_sources", side_effect=wb.WorkbenchError("Enough.")) as run:
            main(["score", "--protocol", "claims", "--games", "generated-3", "--out", str(tmp_path), *seed])
        _, [source], _, protocol, *_ = run.call_args.args
        return [study.task for study in source.studies(protocol)]

    assert tasks() == tasks("--seed", "0") != tasks("--seed", "7")


@pytest.fixture
def generated(tmp_path):
    """A job whose problems are in its cache, and which cannot set them again."""
    [source] = find_sources(PROTOCOL, games=["generated-3"])
    job = Job(source, (), Cache(tmp_path, replace(PROTOCOL, budgets=(64,), table_budgets=(32,), seeds=1)))
    with patch.object(GameSource, "problems", side_effect=[generated_problems()]):
        yield job, Sitting(job)


def test_the_cache_gives_the_same_problems_back(generated):
    job, fresh = generated
    again = Sitting(job)
    for first, second in zip(generated_problems(), again._problems, strict=True):
        assert first is not second
        np.testing.assert_equal(vars(second.question), vars(first.question))
        for each in (first.truth, first):
            names = [field.name for field in fields(each) if field.name not in ("question", "truth")]
            other = second if each is first else second.truth
            np.testing.assert_equal(*([getattr(one, name) for name in names] for one in (other, each)))
    assert again.outcome(job, Entrant("oracle")) == fresh.outcome(job, Entrant("oracle"))


def test_the_randomisation_check_tells_an_answer_that_ignores_the_code(generated):
    job, sitting = generated

    @wb.method("choosy", access=wb.Access.NONE, claim="necessity")
    def only_on_the_original(subject):
        return subject.values if subject.y == generated_problems()[0].task.y else "nothing"

    blind, seeing, choosy = (
        sitting.outcome(job, Entrant(id)).records[0] for id in ("magnitude", "occlusion", "choosy")
    )
    assert (blind.score.beside["unchanged"], blind.cost.frames) == (1, 0)
    assert seeing.score.beside["unchanged"] < 0.2
    assert (choosy.score.value, "unchanged" in choosy.score.beside) == (blind.score.value, False)


def test_a_games_task_can_be_rebuilt():
    [source], problems = find_sources(PROTOCOL, games=["generated-3"]), generated_problems()
    index = [problem.claim for problem in problems].index("contribution")
    origin = source.origin_of_problem(index, problems[index], PROTOCOL)
    assert rebuild_task(origin, PROTOCOL) == problems[index].task


@pytest.mark.parametrize("protocol", [QUICK, wb.load_protocol("standard")], ids=["claims", "standard"])
def test_no_leaderboard_wants_extras(tmp_path, protocol):
    wanted = []
    with patch.dict(REGISTRY):

        @wb.method("curious", access=wb.Access.NONE)
        def curious(subject) -> wb.Attribution:
            wanted.append(subject.wants_extras)
            return wb.Attribution(np.ones(len(subject.causes)))

        run_job(Job(SOURCES[0], (Entrant("curious"),), Cache(tmp_path, protocol)))
        wb.explain("curious", SOURCES[0].studies(protocol)[0].task)
    assert (set(wanted[:-1]), wanted[-1]) == ({False}, True)
