"""Fills the report's templates. Whatever goes into them is escaped, so users' names stay text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import isqrt
from operator import contains

from jinja2 import Environment, PackageLoader, StrictUndefined

from core.reporting.claim_tables import budget_in_words, claim_tables
from core.reporting.leaderboard import Leaderboard, Origin, Record
from core.reporting.unit_matrix import GRADES, MARKS, UnitMatrix, in_words
from core.study.method import Method
from core.study.problems import FAMILIES
from core.support.text import visible
from core.vcs.study.causes import GameCause
from oracle.protocols import measures_of
from resources.labels import cell_names
from workbench.batch.aggregation import regimes_of
from workbench.batch.export.comparison import COMPARISON_KEY, comparison_tables
from workbench.batch.export.report import figures
from workbench.batch.export.report.claim_figures import draw_claims
from workbench.batch.export.report.drawing import ReportFigure
from workbench.batch.export.summary import summarise
from workbench.batch.sweeps import method_of, settings_of
from workbench.registry import list_methods, notation


def draw_figures(board: Leaderboard) -> dict[str, ReportFigure]:
    return draw_claims(claim_tables(board.claims)) if board.protocol.by_claim else figures.draw_all(board)


def render_report(
    board: Leaderboard, units: UnitMatrix | None = None, drawings: dict[str, ReportFigure] | None = None
) -> str:
    templates = _templates(units)
    templates.globals.update(
        board=board,
        protocol=board.protocol,
        figures=draw_figures(board) if drawings is None else drawings,
        known=_known(board),
        settings_of=settings_of,
        method_of=method_of,
        comparison=comparison_tables(board),
        comparison_key=COMPARISON_KEY,
        colours=figures.family_colours(board),
    )
    if board.protocol.by_claim:
        tables = claim_tables(board.claims)
        templates.filters["summary"], templates.tests["has"] = summarise, contains
        templates.filters["budget"] = budget_in_words
        templates.globals.update(tables=tables, families=FAMILIES, unanswered=_unanswered(board))
        return visible(templates.get_template("claims/report.html").render())
    templates.globals.update(
        regimes=regimes_of(board.methods),
        naive={row.id: row for row in board.naive},
        theirs=measures_of(board.protocol).published_rows(),
        notation=notation(),
        remarks=_remarks(board.records),
        errors=_errors(board.failures),
        horizons=sorted({origin.horizon or board.protocol.horizon for origin in board.tasks}),
    )
    return visible(templates.get_template("report.html").render())


def render_units(units: UnitMatrix) -> str:
    """The report's section on the unit cartridges, as a page of its own."""
    return visible(_templates(units).get_template("units.html").render())


def _templates(units: UnitMatrix | None) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        number=_number,
        paragraphs=_paragraphs,
        grid_width=_grid_width,
        in_words=in_words,
        named=_named,
        visible=visible,
    )
    templates.globals.update(units=units, grades=GRADES, marks=MARKS)
    return templates


def _known(board: Leaderboard) -> dict[str, Method]:
    """The installed methods, by their own ids and by those of their rows."""
    methods = {each.id: each for each in list_methods(vision=True)}
    ids = [row.id for row in board.methods] + [
        line.method for t in claim_tables(board.claims) for line in t.lines
    ]
    return methods | {id: methods[method_of(id)] for id in ids if method_of(id) in methods}


def _remarks(records: Iterable[Record]) -> dict[str, Counter[str]]:
    """For each method, on how many tasks each warning was given, and each reason for an undefined score."""
    remarks: dict[str, Counter[str]] = defaultdict(Counter)
    for record in records:
        if record.score and not record.naive:
            remarks[record.method].update(filter(None, (*record.warnings, record.score.reason)))
    return remarks


def _errors(failures: Iterable[Record]) -> dict[str, dict[str | None, list[Origin]]]:
    """For each method, where it met each error."""
    errors: dict[str, dict[str | None, list[Origin]]] = defaultdict(dict)
    for record in failures:
        if not record.naive:
            errors[record.method].setdefault(record.error, []).append(record.origin)
    return errors


def _unanswered(board: Leaderboard) -> dict[str, dict[tuple[str, str, str], list[Origin]]]:
    """Where answers "failed" and where they were "undefined", by method, claim and reason."""
    found: dict[str, dict[tuple[str, str, str], list[Origin]]] = {"failed": {}, "undefined": {}}
    for record in board.records or board.failures:
        if reason := record.error or (record.score and record.score.reason):
            alike = found["failed" if record.error else "undefined"]
            alike.setdefault((record.method, record.origin.claim, reason), []).append(record.origin)
    return found


def _named(text: str, origin: Origin) -> str:
    """Each cell in the text is followed by its name, if it has one."""
    for cell, name in cell_names(origin.like_md5 or origin.rom_md5).items():
        text = text.replace(str(GameCause.ram(cell)), f"{GameCause.ram(cell)} {name}")
    return text


def _number(value: float | None, decimals: int = 3) -> str:
    return "–" if value is None else f"{value:z.{decimals}f}".replace("-", "−")


def _paragraphs(method: Method) -> list[str]:
    """The prose of its docstring. The parameters get a table of their own."""
    prose = re.split(r"^Parameters\n-+$", method.description, flags=re.MULTILINE)[0]
    return [paragraph for paragraph in prose.split("\n\n") if paragraph.strip()]


def _grid_width(causes: int) -> int:
    """All of RAM comes out as the debugger shows it, 16 cells to a row."""
    return isqrt(2 * causes)
