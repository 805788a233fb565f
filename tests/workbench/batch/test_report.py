from dataclasses import replace

import pytest

import workbench as wb
from core.reporting.leaderboard import Example
from tests.support.boards import STANDARD, record
from tests.support.reports import Report
from workbench.batch.aggregation import aggregate
from workbench.batch.export.report import figures
from workbench.batch.export.writing import write_units


def test_the_report_has_every_figure_and_a_page_for_each_method(tmp_path):
    records = [
        record(method, game, F + lead, regime=regime)
        for method, F in (("lime", 0.5), ("saliency", 0.1))
        for game, lead in (("pong", 0), ("qbert", 0.25))
        for regime in ("position", "ram")
    ]
    records += [replace(record("saliency", "pong", -0.125), naive=True)]
    records += [replace(record("granger", "pong", 0.3), form="graph")]
    examples = {
        "lime": Example(records[0].origin, ("a", "b"), (1.0, -0.5), (0.25, 1.0), 0.5),
        "granger": Example(records[0].origin, ("a", "b"), ([0, 0.75], [0, 0]), ([0, 0], [1.0, 0]), 0.3),
    }
    report = Report(aggregate(records, STANDARD, examples), tmp_path)
    maps, graphs, cost, regimes, gradients, plausibility = report.figures
    assert "LIME" in maps & cost & regimes & plausibility - graphs - gradients
    assert {"naive", "secant", "position", "ram"} <= gradients
    assert any("not measured" in text for text in plausibility)
    assert {"#method-lime", "#method-saliency", "#method-granger"} <= set(report.all("href"))
    assert not report.broken_links
    assert all(source.startswith("data:") for source in report.all("src"))
    lime = next(each for each in wb.list_methods() if each.id == "lime")
    for part in (
        lime.summary,
        "0.625 0.500 to 0.750",
        "qbert 0.750 0.600 0.700",
        "b: −0.500",
        "a → b: 0.750",
    ):
        assert part in report.text
    assert "Faithfulness with naive gradients −0.125" in report.text
    assert "Family Faithfulness Sufficiency Minimality Verdict" in report.text


def test_names_stay_text(tmp_path):
    name = '<script>"$\\x$ & 表'
    scored = record(name, name, 0.5, regime=name)
    failed = replace(record("rise", name, None), score=None, error=name)
    example = Example(scored.origin, (name,), (1.0,), (1.0,), 0.5)
    report = Report(aggregate([scored, failed], STANDARD, {name: example}), tmp_path)
    assert [tag for tag, _ in report.tags].count("script") == 1
    assert all(name in figure for figure in report.figures)
    assert "What it does Its explanations were made elsewhere" in report.text
    assert not report.broken_links


@pytest.mark.parametrize(
    ("changes", "count", "words"),
    [
        ({}, 4, "too few states for intervals"),
        ({"score": wb.Score(None, None, None)}, 0, "1 had a degenerate truth"),
        ({"score": None, "error": "It broke."}, 0, "It broke."),
    ],
)
def test_one_method_on_one_task(tmp_path, changes, count, words):
    report = Report(aggregate([replace(record("lime", "pong", 0.5), **changes)], STANDARD), tmp_path)
    assert (len(report.figures), report.broken_links) == (count, set())
    assert words in report.text


def test_the_studys_figure_stands_beside_ours_only_under_its_measures(tmp_path):
    for protocol, shown in ((wb.load_protocol("published"), True), (STANDARD, False)):
        board = aggregate([record("occlusion", "pong", 0.5, protocol=protocol)], protocol)
        text = Report(board, tmp_path).text
        assert ("0.687" in text, "clipped at 0" in text) == (shown, shown)


def test_the_report_shows_the_matrix_of_units_whichever_is_written_first(tmp_path):
    board = aggregate([record("lime", "pong", 0.5)], STANDARD, {})
    before = Report(board, tmp_path)
    assert "Run vcs-workbench units" in before.text
    assert not before.all("data-grade")

    matrix = wb.run_units(["weighted_sum", "backup"], ["occlusion"])
    hostile = replace(matrix.results[0], note='"><script>')
    write_units(replace(matrix, results=(hostile, matrix.results[1])), tmp_path)
    refreshed = (tmp_path / "report.html").read_text("utf-8")
    after = Report(board, tmp_path)
    cells = [attributes for tag, attributes in after.tags if tag == "td" and "data-grade" in attributes]
    assert [cell["data-grade"] for cell in cells] == ["pass", "fail"]
    assert "Expected: 36, 24, 12, 0" in cells[0]["title"]
    assert cells[0]["title"].endswith(hostile.note)
    for page in (refreshed, (tmp_path / "units.html").read_text("utf-8")):
        assert page.count("<td data-grade=") == 2


def test_many_games_fit_the_page_and_a_methods_warnings_are_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "draw_all", lambda _board: {})
    protocol = replace(STANDARD, name="</title><i>")
    records = [record("lime", f"<i>{game}", -0.256, protocol=protocol) for game in range(9)]
    records[:2] = [replace(each, warnings=("<i>Too few samples.",)) for each in records[:2]]
    report = Report(aggregate(records, protocol), tmp_path)
    assert "LIME map" + " −26" * 9 in report.text
    assert "<i>8: −0.256" in report.all("title")
    assert "<i>Too few samples. 2" in report.text
    assert "Leaderboard: </title><i> · VCS Workbench" in report.text


def test_a_methods_page_has_its_errors_and_the_published_names(tmp_path, monkeypatch):
    monkeypatch.setattr(figures, "draw_all", lambda _board: {})
    failed = [replace(record("lime", game, None), score=None, error="It broke.") for game in "ab"]
    origin = replace(failed[0].origin, rom_md5=wb.Console("pong").rom.md5, output="RAM cell $B6 (54)")
    example = Example(origin, ("$B1 (49)", "$80 (0)"), (1.0, 0.5), (1.0, 0.5), 0.5)
    text = Report(aggregate([record("lime", "c", 0.5), *failed], STANDARD, {"lime": example}), tmp_path).text
    assert "It broke. a, state 0 position 2" in text.partition("What it does")[0]
    for words in ("had 2 failures", "$B1 (49) ball_x 1.000", "$80 (0) 0.500", "$B6 (54) ball_y?"):
        assert words in text
