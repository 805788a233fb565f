"""The LaTeX tables and the figures' own files."""

import csv
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

import workbench as wb
from core.reporting.leaderboard import Difference
from tests.support.boards import STANDARD, record
from tests.support.claim_boards import claims_board
from workbench.batch.aggregation import aggregate
from workbench.batch.command_lines import PROTOCOL_FILE
from workbench.batch.export.latex import latex_tables, tex
from workbench.batch.export.paper import PAPER_FILES

ODD = "[a]_b & 50% \\input{x} $é^😀\n#"
SCORES = {"a": 0.25, "b": 0.75}
RECORDS = [record(method, game, F) for method in ("lime", ODD) for game, F in SCORES.items()]
BOARD = replace(aggregate(RECORDS, STANDARD), command="vcs-workbench score --out 'a\nb'")


@pytest.fixture(scope="module")
def blank_pdfs():
    """Not here."""


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    wb.save_leaderboard(BOARD, folder := tmp_path_factory.mktemp("run"))
    return folder / "paper"


def test_a_table_has_the_scores_their_intervals_and_their_source(paper):
    table = (paper / "table-map.tex").read_text("ascii")
    assert r"$0.50$ {\scriptsize $[0.25, 0.75]$} & $0.60$" in table
    assert f"Protocol standard: 2 games, 2 states, 2 tasks; digest {STANDARD.digest}, seed 0." in table
    assert [line[:10] for line in table.splitlines()[1:3]] == ["% vcs-work", r"\begin{tab"]


def test_users_text_is_never_obeyed():
    assert tex(ODD) == (r"{[}a{]}\_b \& 50\% \textbackslash{}input\{x\} \$\'{e}\textasciicircum{}U+1F600 \#")


def test_each_claim_has_a_table_with_a_line_for_each_entrant():
    board = claims_board()
    tables = latex_tables(board)
    assert set(tables) == {row.claim for row in board.claims}
    for claim, table in tables.items():
        lines = [line for line in table.splitlines() if line.endswith(r"\\")]
        assert len(lines) == 1 + len({row.id for row in board.claims if row.claim == claim})
        assert len({len(re.findall(r"(?<!\\)&", line)) for line in lines}) == 1


def test_a_comparison_has_a_table_for_each_new_method():
    differences = (Difference(ODD, "lime", -0.2, (-0.3, -0.1)), Difference("lime", ODD, 0.2, None))
    tables = latex_tables(replace(BOARD, against="standard", differences=differences))["against"]
    assert r"LIME & $-0.20$ {\scriptsize $[-0.30, -0.10]$} & behind" in tables
    assert re.findall(r"label\{(.*?)\}", tables) == ["tab:vcs-against-1", "tab:vcs-against-2"]


def test_each_figure_of_the_report_has_its_files(paper):
    figures = {file.stem for file in paper.glob("figure-*")}
    assert len(figures) == (paper.parent / "report.html").read_text("utf-8").count("data:image/svg") > 2
    assert {f"paper/{file.name}" for file in paper.iterdir()} <= set(PAPER_FILES)
    for name in figures:
        pdf = (paper / f"{name}.pdf").read_bytes()
        assert (pdf[:5], b"/Type3" in pdf, b"CreationDate" in pdf) == (b"%PDF-", False, False)
        assert b"<svg" in (paper / f"{name}.svg").read_bytes()
        with (paper / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            points = {(row["F"], row["F_low"], row["F_high"]) for row in csv.DictReader(file)}
        assert points == {("0.5", "0.25", "0.75")}


def test_an_earlier_runs_files_go_and_the_users_stay(paper, tmp_path):
    shutil.copytree(paper, tmp_path / "paper")
    (tmp_path / "paper/table-mine.tex").touch()
    (tmp_path / PROTOCOL_FILE).touch()
    wb.save_leaderboard(aggregate([record("lime", "a", None)], STANDARD), tmp_path)
    left = {file.name for file in (tmp_path / "paper").iterdir()}
    assert left == {"table-mine.tex", "table-map.tex", "table-regimes.tex"}
    assert not (tmp_path / PROTOCOL_FILE).exists()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs TeX.")
def test_the_tables_compile(tmp_path):
    tables = "".join([*latex_tables(BOARD).values(), *latex_tables(claims_board()).values()])
    source = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    Path(tmp_path, "paper.tex").write_text(source, encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True, input=b""
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs TeX.")
def test_long_names_wrap_so_that_a_table_fits_the_page(tmp_path):
    rows = tuple(replace(row, title="A method with a long name " * 4) for row in BOARD.methods)
    tables = "".join(latex_tables(replace(BOARD, methods=rows)).values())
    start = r"\documentclass{article}\usepackage{booktabs}\textwidth=5.5in\begin{document}"
    Path(tmp_path, "paper.tex").write_text(rf"{start}{tables}\end{{document}}", encoding="utf-8")
    done = subprocess.run(["pdflatex", "paper"], cwd=tmp_path, capture_output=True, input=b"", check=True)
    assert b"Overfull" not in done.stdout
