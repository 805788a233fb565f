"""The tables of results in the manual say what the leaderboards that come with the workbench say."""

import re
from pathlib import Path

import pytest

import workbench as wb
from core.study.claims import CLAIMS
from resources.study import expand_groups, published_rows
from workbench.batch.claims.ranking import claim_rows

PAGE = (Path(__file__).parents[3] / "docs/concepts/results.md").read_text("utf-8")
STUDY = (Path(__file__).parents[3] / "docs/concepts/study.md").read_text("utf-8")
README = (Path(__file__).parents[3] / "README.md").read_text("utf-8")


def table_rows(heading, page):
    """Of one section, each as its cells by heading."""
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        headings, _, *rows = ([cell.strip() for cell in line[1:-1].split("|")] for line in table.splitlines())
        yield from (dict(zip(headings, row, strict=True)) for row in rows)


def shown(value):
    if isinstance(value, tuple):
        return " to ".join(map(shown, value))
    return "–" if value is None else f"{value:z.3f}".replace("-", "−")


def figures_of_method(board, id):
    [ours] = (row for row in board.methods if row.id == id)
    naive, theirs = next((row for row in board.naive if row.id == id), None), published_rows().get(id)
    figures = {"F": ours.F, "S": ours.S, "M": ours.M, "95% interval": ours.intervals["F"]}
    for regime, means in ours.regimes.items():
        figures[regime.capitalize()] = means.F
        figures[f"{regime.capitalize()}, naive"] = naive and naive.regimes[regime].F
    return figures | {"The study's F": theirs and theirs.F}


def figures_of_gap(board, families, regime):
    def name(gap):
        if gap.grouping == "access":
            return "Access" if " and " in gap.name else gap.name.removeprefix("intervention ").capitalize()
        return "Study" + ", no oracle-like" * ("without" in gap.name)

    [gap] = (each for each in board.gaps if (name(each), each.regime) == (families, regime))
    sides = {"First": gap.first_mean, "Second": gap.second_mean}
    return sides | {"Gap": gap.gap, "95% interval": gap.interval, "The study's gap": gap.published}


@pytest.mark.parametrize("name", ["standard", "published"])
def test_the_study_page_says_what_the_leaderboard_says(name):
    board, listed = wb.load_leaderboard(name), set()
    assert board.protocol.digest == wb.load_protocol(name).digest
    rows = list(table_rows(f"The {name} protocol", STUDY))
    assert rows
    for row in rows:
        row.pop("Why it differs", None)
        if "Method" in row:
            id = row.pop("Method").strip("`")
            figures = figures_of_method(board, id)
            listed |= {id} if "F" in row else set()
        else:
            figures = figures_of_gap(board, row.pop("Families"), row.pop("Regime"))
        assert row == {heading: shown(figures[heading]) for heading in row}
    if name == "published":  # Every method that the study has too is set beside it.
        assert listed == {row.id for row in board.methods} & published_rows().keys()


@pytest.fixture(scope="module")
def claims():
    return wb.load_leaderboard("claims")


def marks(board, claim, id):
    """At each budget, as the page gives them."""
    scores = [row.score for row in board.claims if (row.claim, row.id) == (claim, id)]
    return ", ".join(f"{score:z.2f}".replace("-", "−") for score in scores)


def figures_of_claim(board, claim, method):
    rows = [row for row in board.claims if row.claim == claim and row.budget in (512, 1024)]
    best = max((row for row in rows if row.role == "method"), key=lambda row: row.score)
    control = max(
        (row for row in rows if row.role == "control" and row.id != "ceiling"), key=lambda r: r.score
    )
    [named] = (row for row in rows if row.id == method)
    assert named.score == best.score
    return {
        "Its marks": marks(board, claim, method),
        "The reference's": marks(
            board, claim, "reference_flip" if named.beside.get("flips") else "reference"
        ),
        "Best control": f"{control.score:.2f}",
        "Random": marks(board, claim, "random").split(",")[0],
        "Tasks": str(best.tasks),
    }


@pytest.mark.parametrize(
    ("page", "heading"), [(PAGE, "The claims protocol"), (README, "Which method, for what")]
)
def test_the_tables_of_claims_say_what_the_leaderboard_says(claims, page, heading):
    listed = []
    for row in table_rows(heading, page):
        claim = row["Claim"].strip("`")
        if "Best method" in row:
            listed.append(claim)
            figures = figures_of_claim(claims, claim, row["Best method"].strip("`"))
        else:
            id = row["Method"].strip("`")
            figures = {"Traced": marks(claims, claim, id), "Exact": marks(claims, claim, f"{id}:rule=exact")}
        said = {name: cell for name, cell in row.items() if name in figures}
        assert said
        assert said == {name: figures[name] for name in said}
    assert listed == list(CLAIMS)


def test_the_shipped_claims_follow_from_their_records_and_from_todays_methods(claims):
    assert claims.protocol.digest == wb.load_protocol("claims").digest
    assert set(claims.games) == set(expand_groups(["test", "generated"]))
    assert len(expand_groups(["test"])) == 62
    assert not claims.failures
    versions = {(each.method.partition(":")[0], each.provenance.method_version) for each in claims.records}
    built_in = [each for each in wb.list_methods() if each.function.__module__.startswith("methods.")]
    assert {(each.id, each.version) for each in built_in} <= versions
    again = claim_rows([each for each in claims.records if each.origin.claim == "wiring"], claims.protocol)
    assert {(row.id, row.budget): row.score for row in again} == {
        (row.id, row.budget): row.score for row in claims.claims if row.claim == "wiring"
    }
