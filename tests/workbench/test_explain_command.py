import subprocess
import sys
from pathlib import Path

import pytest

import workbench as wb
from core.study.method import REGISTRY
from tests.support.stderr import complaints
from workbench.cli import main
from workbench.figure.words import marks

BALL = ["explain", "pong", "--frame", "80", "--horizon", "2"]


@pytest.fixture
def session(tmp_path):
    console = wb.Console("pong")
    for _ in range(80):
        console.step(0)
    studies = []
    for output in (wb.RamByte(54), wb.ObjectX("BL")):
        task = wb.Task(console, [0, 0], output, causes=[49, 54, 56, 58])
        studies.append(wb.Study(task, [wb.Finding(wb.explain("random", task, seed=5))]))
    wb.save_session(wb.Session(console.rom, studies), tmp_path / "pong.h5")
    return tmp_path / "pong.h5"


def test_it_draws_maps_and_graphs_without_qt_or_torch(tmp_path):
    arguments = [*BALL, "--methods", "occlusion,connectomics", "--figure", str(tmp_path / "new/out.svg")]
    script = (
        f"import sys; from workbench.cli import main; assert main({arguments}) == 0;"
        "assert not {'PySide6', 'pyqtgraph', 'torch'} & set(sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=Path(wb.__file__).parents[1]
    )
    assert done.returncode == 0, done.stderr
    assert "frame 80: what decides the x of the ball, 2 frames later?" in done.stdout
    drawn = (tmp_path / "new/out.svg").read_text("utf-8")
    for words in (
        "Oracle",
        "Occlusion",
        "Connectomics by stimulation against the true effects",
        "ball_x",
        "missed",
        "Recall",
        "Each cause was set to other values",
    ):
        assert words in drawn


@pytest.mark.parametrize(("ending", "start"), [("PNG", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_session_shows_its_kept_result_with_the_oracles_marks(session, ending, start, capsys):
    figure = session.with_suffix(f".{ending}")
    assert main(["explain", str(session), "--figure", str(figure)]) == 0
    assert figure.read_bytes().startswith(start)
    study = wb.load_session(session).studies[-1]
    score = wb.Oracle(study.task).score(study.findings[0].explanation)
    line = next(line for line in capsys.readouterr().out.splitlines() if line.startswith("random"))
    assert line.split()[-6:-3] == list(marks(score).values())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--task", "1"], "ball_y"),
        (["--output", "ram:ball_x", "--horizon", "3"], "ball_x, cell $B1 (49), 3 frames later"),
        (["--output", "Y: bl"], "the y of the ball"),
        (["--output", "pixel:80, 100"], "(80, 100)"),
    ],
)
def test_options_choose_the_task(session, options, words, capsys):
    assert main(["explain", str(session), "--methods", "uniform", *options]) == 0
    assert words in capsys.readouterr().out.splitlines()[0]


def test_a_failing_method_fails_alone(session, tmp_path, capsys):
    plugin, figure = tmp_path / "mine.py", tmp_path / "out.svg"
    plugin.write_text(
        "import workbench as wb\n@wb.method('faulty', access=wb.Access.NONE)\ndef f(subject):\n    1 / 0\n"
    )
    options = ["--plugin", str(plugin), "--methods", "faulty,uniform", "--figure", str(figure)]
    try:
        assert main(["explain", str(session), *options]) == 1
    finally:
        REGISTRY.pop("faulty", None)
    assert "faulty raised ZeroDivisionError in line 4 of mine.py" in capsys.readouterr().err
    assert "Uniform" in figure.read_text("utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--figure", "out.bmp"], "out.bmp"),
        (["--methods", "oclusion"], "occlusion"),
        (["--output", "pixel:a,b"], "pixel:a,b"),
        (["--output", "sprite:900,3"], "900"),
        (["--output", "ram:bal_x"], "ball_x"),
        (["--output", "x:ghost"], "GHOST"),
        (["--task", "1"], "--task"),
        (["--horizon", "0"], "--horizon"),
    ],
)
def test_bad_input_is_one_sentence(options, cause, capsys):
    assert main([*BALL, *options]) == 2
    (sentence,) = complaints(capsys.readouterr().err)
    assert cause in sentence


def test_a_session_without_its_rom_shows_what_it_holds(tmp_path, capsys):
    image = bytearray(wb.load_rom("pong").image)
    image[-2] ^= 1  # An unused vector, so that the ROM is not a known one.
    (rom := tmp_path / "own.bin").write_bytes(image)
    console, path = wb.Console(rom), str(tmp_path / "own.h5")
    task = wb.Task(console, [0], causes=[49, 54])
    explanation = wb.explain("uniform", task)
    study = wb.Study(task, [wb.Finding(explanation, wb.Score(0.25, None, 0.5, "standard"))])
    wb.save_session(wb.Session(console.rom, [study]), path)
    rom.unlink()
    assert main(["explain", path, "--figure", str(tmp_path / "own.svg")]) == 1
    assert "Faithfulness 0.25" in (tmp_path / "own.svg").read_text("utf-8")
    assert main(["explain", path, "--methods", "random"]) == 2
    assert "--rom" in complaints(capsys.readouterr().err)[-1]


def test_under_claims_each_method_gets_its_own_mark_or_the_reason_for_none(session, capsys):
    arguments = ["explain", str(session), "--task", "1", "--protocol", "claims"]
    assert main([*arguments, "--methods", "occlusion,linear_probe"]) == 0
    out = capsys.readouterr().out
    headings, _, occlusion, probe = (line.split() for line in out.splitlines()[1:5])
    task = wb.load_session(session).studies[0].task
    mark = wb.Oracle(task).score(wb.explain("occlusion", task), "claims").value
    assert "F" not in headings
    assert (occlusion[:3], occlusion[-4]) == (["occlusion", "necessity", "overlap"], f"{mark:.2f}")
    assert (probe[1], probe[-4]) == ("variable", "–")
    assert "linear_probe has no mark. No" in out


def test_scores_are_spelt_out_and_a_graph_has_those_of_its_edges(session, capsys):
    figure = session.with_suffix(".svg")
    assert (
        main(["explain", str(session), "--methods", "occlusion,connectomics", "--figure", str(figure)]) == 0
    )
    maps, graphs = (each.splitlines() for each in capsys.readouterr().out.split("\n\n"))
    assert maps[1].split()[3:6] == ["faithfulness", "sufficiency", "minimality"]
    assert [line.split()[0] for line in maps[3:]] == ["oracle", "occlusion"]
    precision, recall = graphs[2].split()[-7:-5]
    drawn = figure.read_text("utf-8")
    assert f"Precision {precision}   Recall {recall}" in drawn
    assert drawn.count(">ball_x<") >= 4  # On both pictures, and beside both bars.
