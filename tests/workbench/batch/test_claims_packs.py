import csv
import json
import re
import shutil
from dataclasses import replace
from hashlib import md5

import h5py
import numpy as np
import pytest

import workbench as wb
from core.study.claims import CLAIMS
from core.study.rotation import Rotated
from oracle.claims.judges import JUDGES
from sessions.claims_packs import claims_file, load_claims
from sessions.packs import load_truths
from tests.sessions.test_formats import FORMATS, PACK, contents
from workbench.batch.cache import Cache
from workbench.batch.claims.answering import Sitting
from workbench.batch.jobs import Entrant, Job
from workbench.batch.packs.answers import read_answers
from workbench.batch.packs.marking import mark_pack
from workbench.batch.packs.scoring import score_pack
from workbench.batch.sources import GameSource, find_sources
from workbench.cli import main

STORED = FORMATS / "claims-packs" / "2.h5"
"""The truths of a pack made as `contest` makes its own. It must open for ever: never make it again."""
SEED = 123456789
BRIEF = """tasks = "families"
measures = "claims"
states = 1
horizon = 4
event_horizon = 8
budgets = [64]
table_budgets = [32]
seeds = 1
"""
HEADING = "task,part,cut,cause,target,component,weight\n"


@pytest.fixture(scope="module")
def stored():
    return load_claims(STORED)


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """A new pack's folder, and a job and a sitting of `score` with the same options."""
    folder, real, known = tmp_path_factory.mktemp("contest"), GameSource.problems, {}
    (folder / "brief.toml").write_text(BRIEF)

    def once(source, tasks, protocol, *rest):
        key = (source.content, source.origin, protocol.digest)
        return known.get(key) or known.setdefault(key, real(source, tasks, protocol, *rest))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(GameSource, "problems", once)
        options = ["--games", "rally", "--protocol", str(folder / "brief.toml"), "--seed", str(SEED)]
        assert main(["pack", *options, "--out", str(folder)]) == 0
        protocol = replace(wb.load_protocol(folder / "brief.toml"), seed=SEED)
        job = Job(find_sources(protocol, games=["rally"])[0], (), Cache(folder, protocol))
        return folder, job, Sitting(job)


def arrays_of(answer, packed):
    """As a contestant would give it."""
    question = packed.problem.question
    match answer if question.claim in ("minimal_set", "circuit", "variable", "wiring") else None:
        case wb.CauseSet():
            parts = {answer.goal: answer.values}
        case wb.Circuit():
            parts = {"nodes": answer.nodes}
        case wb.EdgeCircuit():
            parts = {"edges": answer.edges, "to_output": answer.to_output}
        case wb.Subspace():
            view = Rotated(question.task, question.rotation)
            parts = {"basis": view._forth.T @ answer.basis, "readout": view._back @ answer.readout}
        case wb.Graph():
            parts = {
                "in_play" if answer.cost.observed_frames and not answer.cost.runs else "here": answer.values
            }
        case _:
            return {packed.id: answer.values}
    return {f"{packed.id}/{part}": array for part, array in parts.items()}


def save(path, arrays, pack):
    if path.suffix == ".npz":
        np.savez(path, **arrays)
    elif path.suffix == ".json":
        path.write_text(json.dumps({name: array.tolist() for name, array in arrays.items()}))
    else:
        rows = (row for name, array in arrays.items() for row in rows_of(name, array, pack))
        with path.open("w", newline="") as file:
            file.write(HEADING)
            csv.DictWriter(file, HEADING.strip().split(",")).writerows(rows)
    return path


def rows_of(name, array, pack):
    id, _, part = name.partition("/")
    cells = next([cause.node for cause in each.task.causes] for each in pack.problems if each.id == id)
    cut, cause, target = ("cut", range(4)), ("cause", cells), ("target", cells)
    subspace = [("cause", range(128)), ("component", range(128))]
    axes = {"nodes": [cut, cause], "edges": [cut, cause, target], "basis": subspace, "readout": subspace}
    for place in np.argwhere(array):
        where = zip(axes.get(part, [cause, target]), place, strict=False)
        yield {"task": id, "part": part, "weight": float(array[*place])} | {
            c: names[i] for (c, names), i in where
        }


def exact(pack):
    each = (arrays_of(JUDGES[one.problem.claim].ceiling(one.problem), one) for one in pack.problems)
    return {name: array for arrays in each for name, array in arrays.items()}


def marks(board, id):
    return {row.claim: row.score for row in board.claims if row.id == id}


def doctored(folder, doctor):
    with h5py.File(shutil.copy(STORED, folder / "truths.h5"), "r+") as file:
        doctor(file, {group.attrs["claim"]: group for group in file["problems"].values()})
    return folder / "truths.h5"


def test_exact_answers_score_as_the_ceiling_from_every_kind_of_file(stored, tmp_path):
    files = [save(tmp_path / f"{kind}.{kind}", exact(stored), stored) for kind in ("csv", "json", "npz")]
    assert main(["score-pack", str(STORED), *map(str, files), "--out", str(tmp_path)]) == 0
    board = wb.load_leaderboard(tmp_path)
    ceiling = marks(board, "ceiling")
    assert marks(board, "csv") == marks(board, "json") == marks(board, "npz") == ceiling
    assert list(ceiling) == list(CLAIMS)
    assert all(ceiling[claim] > marks(board, "random")[claim] for claim in CLAIMS)
    assert {mark for claim, mark in ceiling.items() if claim != "circuit"} == {1}
    assert {(row.budget, row.runs, row.rank) for row in board.claims if row.id == "csv"} == {(0, None, 1)}
    assert {record.budget for record in board.records if record.method == "csv"} == {None}
    for name in ("leaderboard.md", "report.html"):
        text = (tmp_path / name).read_text("utf-8")
        assert "at an unknown budget" in text
        assert not re.search(r"\b\d+ runs", text)
    for name, columns in {"leaderboard.csv": ("budget", "runs"), "records.csv": ("budget", "frames")}.items():
        rows = csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines())
        assert {row[each] for row in rows if "csv" in row.values() for each in columns} == {""}


def test_the_stored_pack_opens_whole(stored):
    """Of Rally. But for `variable` and `wiring`, the output is `ball_x` four frames on."""
    assert [each.id for each in stored.problems] == [f"rally-0-{claim}" for claim in CLAIMS]
    assert [each.size for each in stored.problems] == [128, 128, 10, 10, 128, 13, 128, 128]
    assert (stored.protocol.seed, stored.protocol.budgets, stored.problems[0].task.y) == (SEED, (64,), 105)
    necessity, slope, table, _, circuit, variable, relevance, wiring = (
        each.problem.truth for each in stored.problems
    )
    assert [necessity.values.sum(), relevance.values.sum()] == pytest.approx([1.9344, 8.4122], abs=1e-4)
    assert slope.values[3] == 4  # One step of the ball's speed, in each of four frames.
    assert (table.values[-1], table.values.sum(), table.baseline.sum()) == (105, 98816, 979)
    assert [np.nansum(circuit.restored), circuit.best.sum()] == pytest.approx([32, 4.438], abs=1e-3)
    assert (variable.label, variable.targets.sum(), variable.must_stay.sum()) == (1, 3305, 62)
    assert (wiring.here.sum(), wiring.in_play.sum()) == (41, 52)


def test_what_is_written_is_the_stored_format(stored, tmp_path):
    (tmp_path / "truths.h5").write_bytes(claims_file(stored))
    assert contents(tmp_path / "truths.h5") == contents(STORED)
    assert not [place for place in contents(STORED) if "/rom/" in place]


def test_a_method_scores_through_a_pack_as_it_does_in_a_run(contest, tmp_path):
    folder, job, sitting = contest
    pack, files = load_claims(folder), []
    in_a_run = list(sitting.outcome(job, Entrant("oracle")).records)
    for id in (
        *("occlusion", "saliency", "kernel_shap", "causal_scrubbing", "counterfactual", "tuning"),
        *("activation_patching", "path_patching", "linear_probe", "connectomics", "correlations"),
    ):
        records = sitting.outcome(job, Entrant(id)).records
        assert records
        arrays = {}
        for record in records:
            [packed] = [each for each in pack.problems if each.origin == record.origin]
            problem, frames = packed.problem, (record.budget or 1) * packed.task.horizon
            arrays |= arrays_of(wb.explain(id, problem.question, seed=problem.seed, budget=frames), packed)
        files.append(save(tmp_path / f"{id}.npz", arrays, pack))
        in_a_run += [replace(record, method=f"{id} (imported)") for record in records]
    board = mark_pack(folder, files)
    assert {(each.method, each.origin): each.score for each in board.records} == {
        (each.method, each.origin): each.score for each in in_a_run
    }
    assert {each.origin.claim for each in in_a_run if "imported" in each.method} == set(CLAIMS)


def test_a_contestant_sees_nothing_secret(contest):
    folder, pack = contest[0], load_claims(contest[0])
    common = {"claim", "horizon", "causes", "values", "scored"}
    of_a_game = common | {"game", "rom_md5"}
    in_play = {"play_y", "pairs_x", "pairs_y", "pairs_at"}
    of_a_map = of_a_game | in_play | {"output", "y"}
    allowed = {
        **dict.fromkeys(("necessity", "slope", "relevance"), of_a_map),
        **dict.fromkeys(("contribution", "minimal_set"), of_a_map | {"baseline"}),
        "circuit": of_a_map | {"baseline", "cuts"},
        "wiring": of_a_game,
        "variable": common | in_play | {"y", "play", "ages"},
    }
    with h5py.File(folder / "tasks.h5") as plain, h5py.File(folder / "rotated.h5") as rotated:
        assert (set(plain), set(rotated)) == ({"tasks", "play"}, {"tasks"})
        assert set(plain.attrs) == set(rotated.attrs) == {"format", "version", "protocol"}
        assert len(plain["tasks"]) + len(rotated["tasks"]) == len(pack.problems)
        for packed in pack.problems:
            question, claim = packed.problem.question, packed.problem.claim
            group = (rotated if claim == "variable" else plain)["tasks"][packed.id]
            seen = Rotated(packed.task, question.rotation).view() if claim == "variable" else packed.task
            assert {*group, *group.attrs} == allowed[claim]
            assert np.array_equal(group["values"], seen.values)
            play = group["play"] if claim == "variable" else plain["play"][packed.task.rom.md5]["ram"]
            causes = seen.causes if claim == "variable" else list(map(wb.Cause.ram, range(128)))
            assert np.array_equal(play, seen.system.recordings(causes, "methods").of(causes))
    for name in ("tasks.h5", "rotated.h5", "template.csv"):
        data = (folder / name).read_bytes()
        secrets = (str(SEED).encode(), SEED.to_bytes(8, "little"), pack.protocol.digest.encode(), b"plain")
        assert not [secret for secret in secrets if secret in data]


def test_the_template_can_be_filled_in(contest, tmp_path):
    heading, *rows = (contest[0] / "template.csv").read_text("utf-8").splitlines()
    (tmp_path / "ones.csv").write_text("\n".join([heading, *(row + "1" for row in rows)]), "utf-8")
    board = mark_pack(contest[0], [tmp_path / "ones.csv"])
    ones, uniform = marks(board, "ones"), marks(board, "uniform")
    assert list(ones) == ["necessity", "slope", "contribution", "minimal_set", "relevance"]
    assert all(ones[claim] == uniform[claim] > 0 for claim in ("necessity", "minimal_set", "relevance"))


def test_only_entered_claims_rank_and_a_task_left_out_is_0(stored, tmp_path):
    wiring = stored.problems[-1]
    again = replace(wiring, id="rally-1-wiring", origin=replace(wiring.origin, episode=1))
    (tmp_path / "truths.h5").write_bytes(claims_file(replace(stored, problems=(*stored.problems, again))))
    file = save(tmp_path / "ceiling.npz", {wiring.id: wiring.problem.truth.here[0]}, stored)
    board = mark_pack(tmp_path, [file], notify=(notices := []).append)
    assert marks(board, "ceiling (imported)") == {"wiring": 0.5}
    assert notices == ["ceiling (imported) leaves out 1 of 2 tasks, such as rally-1-wiring; they get 0."]


def test_only_circuits_and_variables_need_the_rom(stored, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.batch.export.writing.draw_figures", lambda _: {})
    monkeypatch.setattr("workbench.batch.export.writing.render_report", lambda *_: "")  # It takes seconds.
    image = wb.load_rom("rally").image
    unused = image.index(bytes(image[-40:-39]) * 24) + 12
    (rom := tmp_path / "own.bin").write_bytes(image[:unused] + b"\x42" + image[unused + 1 :])

    def of_a_private_rom(_file, groups):
        for group in groups.values():
            group["rom"].attrs["md5"] = group["origin"].attrs["rom_md5"] = md5(rom.read_bytes()).hexdigest()

    pack, files = doctored(tmp_path, of_a_private_rom), [save(tmp_path / "mine.npz", exact(stored), stored)]
    without = marks(mark_pack(pack, files, notify=(notices := []).append), "mine")
    assert without == {claim: 1 for claim in CLAIMS if claim not in ("circuit", "variable")}
    assert [("left out" in each, "--rom" in each) for each in notices] == [(True, True)]
    assert main(["score-pack", str(pack), str(files[0]), "--rom", str(rom), "--out", str(tmp_path)]) == 0
    board = wb.load_leaderboard(tmp_path)
    assert marks(board, "mine") == marks(board, "ceiling")
    assert marks(board, "mine")["variable"] == 1
    with pytest.raises(wb.WorkbenchError, match="None of the pack's tasks was made with the ROM own"):
        score_pack(STORED, files, tmp_path, roms=[rom])


@pytest.mark.parametrize(
    ("name", "text", "part", "ones"),
    [
        ("csv", "task,direction,weight\nrally-0-variable,2,1", "basis", [[2, 0]]),
        ("csv", "task,cause,component,weight\nrally-0-variable,2,1,1", "basis", [[2, 1]]),
        ("json", '{"rally-0-variable": {"2": 1, "3": [0, 1]}}', "basis", [[2, 0], [3, 1]]),
        ("csv", "Task;Goal;Cell;Weight\nrally-0-minimal_set;Flip;$82;1", "flip", [[1]]),
        ("json", '{"rally-0-circuit": {"3": {"$81": 1}}}', "nodes", [[3, 1]]),
        ("json", '{"rally-0-circuit/edges": {"2": {"1": {"4": 1}}}}', "edges", [[2, 1, 4]]),
        ("csv", "task,source,target,weight\nrally-0-wiring/in_play,3,1,1", "in_play", [[3, 1]]),
    ],
)
def test_short_ways_of_answering(stored, tmp_path, name, text, part, ones):
    (path := tmp_path / f"mine.{name}").write_text(text)
    [parts] = read_answers(path, stored.problems)["mine"].values()
    assert {name: np.argwhere(array == 1).tolist() for name, array in parts.items()} == {part: ones}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("rally-0-position,,,1,,,1", "Line 2 .* task of this pack"),
        ("rally-0-slope,flip,,1,,,1", "rally-0-slope has no part 'flip'"),
        ("rally-0-minimal_set,hold,,1,,,1", "it has keep, flip"),
        ("rally-0-minimal_set,keep,,2,,,1\nrally-0-minimal_set,flip,,2,,,1", "do not go together"),
        ("rally-0-contribution,,,127,,,1", "'127' is not a cause .* and it has 0, 2"),
        ("rally-0-circuit,,,1,,,1", "needs a 'cut'"),
        ("rally-0-circuit,,0,1,2,,1", "asks for nodes, and so takes no 'target'"),
        ("rally-0-circuit,edges,3,1,1,,1", "they are 0, 1, 2"),
        ("rally-0-circuit,,0,1,,,1\nrally-0-circuit,to_output,,1,,,1", "do not go together"),
        ("rally-0-variable,,,$81,,,1", "is not a direction"),
        ("rally-0-variable,readout,,1,,,1", "needs a basis"),
        ("rally-0-variable,,,1,,,1e-320", "rally-0-variable: A subspace's readout must not"),
        ("rally-0-slope,,,1,,,1e200", "over the limit"),
        ({"rally-0-variable": [1] * 128}, "needs weights of shape"),
        ({"rally-0-circuit": [1] * 128}, r"shape \(4, 128\), not \(128,\)"),
        ({"rally-0-wiring": {}, "rally-0-wiring/here": {}}, "given twice"),
    ],
)
def test_a_bad_answer_names_its_file_and_cause(stored, tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr("workbench.batch.packs.marking.load_claims", lambda *_: stored)
    path = tmp_path / ("mine.csv" if isinstance(text, str) else "mine.json")
    path.write_text(HEADING + text if isinstance(text, str) else json.dumps(text))
    with pytest.raises(wb.WorkbenchError, match=cause) as refusal:
        score_pack(STORED, [path], tmp_path)
    assert path.name in str(refusal.value)


@pytest.mark.parametrize(
    ("doctor", "cause"),
    [
        (lambda file, _: file["problems"].clear(), "no tasks"),
        (lambda file, _: file["protocol"].attrs.modify("seed", 1), "not the one that made it"),
        (lambda file, _: file.__setitem__("x", h5py.ExternalLink("other.h5", "0")), "points somewhere else"),
        (lambda _, of: of["slope"]["truth/values"].__setitem__(0, np.nan), "finite numbers"),
        (lambda _, of: of["slope"]["truth/values"].__setitem__(..., 0), "nothing to be found"),
        (lambda _, of: of["minimal_set"]["truth/derailed"].__setitem__(..., True), "nothing to be found"),
        (lambda _, of: of["variable"]["truth"].attrs.modify("label", 128), "nothing to be found"),
        (lambda _, of: of["variable"].attrs.modify("size", 2), "not that of this ROM"),
        (lambda _, of: of["slope"].attrs.modify("size", 10**9), "number of causes"),
        (lambda _, of: of["slope"].attrs.modify("claim", "wiring"), "truth cannot be this MapTruth"),
        (lambda _, of: of["slope"].attrs.modify("claim", "necessity"), "that of another problem"),
        (lambda _, of: of["slope"].attrs.modify("id", "rally-0-wiring"), "two with one id"),
    ],
)
def test_damaged_truths_are_refused(tmp_path, doctor, cause):
    with pytest.raises(wb.WorkbenchError, match=rf"'truths\.h5' is damaged.*{cause}"):
        score_pack(doctored(tmp_path, doctor), [], tmp_path)


def test_no_file_passes_for_one_of_another_kind(contest, tmp_path):
    for name in ("tasks.h5", "rotated.h5"):
        with pytest.raises(wb.WorkbenchError, match="without their truths"):
            score_pack(contest[0] / name, [], tmp_path)
    with pytest.raises(wb.WorkbenchError, match="is a pack of claims"):
        load_truths(STORED)
    with pytest.raises(wb.WorkbenchError, match="not a VCS Workbench pack"):
        load_claims(PACK)
    with pytest.raises(wb.WorkbenchError, match="task of this pack"):
        score_pack(PACK, [save(tmp_path / "mine.npz", {"rally-0-slope": np.ones(128)}, None)], tmp_path)


def test_a_pack_of_claims_has_no_other_lag(tmp_path, capsys):
    assert main(["pack", "--protocol", "claims", "--games", "rally", "--lag", "2", "--out", str(tmp_path)])
    assert "its lag cannot be 2" in capsys.readouterr().err
