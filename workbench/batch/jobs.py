"""The work behind a leaderboard: every method on every task."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from core.errors import WorkbenchError
from core.study.protocol import Protocol
from core.study.results import Cost, Graph, Score
from core.study.study import Study
from oracle.default_tasks import regime_of
from oracle.oracle import Oracle
from workbench.marking import mark, run_and_mark


@dataclass(frozen=True)
class Record:
    """One method on one task. It has a score, or else an error."""

    method: str
    game: str
    rom_md5: str
    task: str
    regime: str
    form: str = "map"
    score: Score | None = None
    cost: Cost = field(default_factory=Cost)
    error: str | None = None


def score_study(
    study: Study, methods: Sequence[str], protocol: Protocol, threads: int | None
) -> Iterator[Record]:
    """Without its ROM, a study's stored explanations are marked again. A method that fails fails alone."""
    task, oracle = study.task, Oracle(study.task, threads)
    stored = {finding.explanation.method: finding.explanation for finding in study.findings}
    for method in methods:
        about = (method, task.rom.name, task.rom.md5, str(task), regime_of(task.output))
        try:
            if not task.rom.image and method in stored:
                finding = mark(study, stored[method], protocol, oracle)
            else:
                finding = run_and_mark(study, method, protocol, oracle)
        except WorkbenchError as error:
            yield Record(*about, error=str(error))
        else:
            form = "graph" if isinstance(finding.explanation, Graph) else "map"
            yield Record(*about, form, finding.score, finding.explanation.cost)
