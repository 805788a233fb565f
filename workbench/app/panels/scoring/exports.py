"""What the Score workspace exports: whatever a run writes, and the chart on show."""

import io
from collections.abc import Callable
from pathlib import Path

from core.reporting.leaderboard import Leaderboard
from core.support.errors import WorkbenchError
from core.support.files import write_atomically
from workbench.app.panels.scoring.charts import draw_subject

BOARD_FILES = {
    "Report as HTML…": "report.html",
    "Table as CSV…": "leaderboard.csv",
    "Every task's score as CSV…": "records.csv",
    "Tables as LaTeX…": "tables.tex",
    "Tables as Markdown…": "leaderboard.md",
}
CHART_FILES = {
    "This chart as PDF…": "chart.pdf",
    "This chart as SVG…": "chart.svg",
    "This chart as PNG…": "chart.png",
    "This chart's numbers as CSV…": "chart.csv",
}
"""By their menu texts, each with the name that is suggested."""


def write_export(board: Leaderboard, subject: object, kind: str, path: Path) -> None:
    """`kind` is one of the suggested names, and `subject` is that of the chart."""
    from workbench.batch.export.columns import as_csv, citable, flat_tables  # All slow to import.
    from workbench.batch.export.latex import latex_tables
    from workbench.batch.export.markdown import as_markdown
    from workbench.batch.export.report.page import render_report

    def png() -> bytes:
        drawing, image = draw_subject(board, subject), io.BytesIO()
        with drawing.style():
            drawing.figure.savefig(image, format="png", dpi=200)
        return image.getvalue()

    if kind == "records.csv" and not board.records:
        raise WorkbenchError("This leaderboard has no scores for single tasks. Open its run's folder.")
    makers: dict[str, Callable[[], str | bytes]] = {
        "report.html": lambda: render_report(board),
        "leaderboard.csv": lambda: as_csv([citable(row, board.protocol) for row in flat_tables(board)[0]]),
        "records.csv": lambda: as_csv(flat_tables(board)[1]),
        "tables.tex": lambda: "\n".join(latex_tables(board).values()),
        "leaderboard.md": lambda: as_markdown(board),
        "chart.pdf": lambda: draw_subject(board, subject).pdf,
        "chart.svg": lambda: draw_subject(board, subject).svg,
        "chart.png": png,
        "chart.csv": lambda: as_csv(
            [citable(it, board.protocol) for it in draw_subject(board, subject).data]
        ),
    }
    made = makers[kind]()
    write_atomically(path, made if isinstance(made, bytes) else made.encode())
