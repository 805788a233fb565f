"""Runs the methods of a comparison, and sums them up as tables."""

from collections.abc import Iterator, Mapping, Sequence

from core.reporting.exhibit import MEASURES
from core.study.method import ORACLE
from core.study.protocol import Protocol
from core.study.study import Finding, Study
from core.support.errors import WorkbenchError
from core.support.progress import Progress
from oracle.oracle import Oracle
from workbench.comparison.answering import Request, answer, merge
from workbench.comparison.edges import TRUE_GRAPHS, compare_graph
from workbench.comparison.naming import Names, spent
from workbench.comparison.shares import CauseComparison
from workbench.figure.words import mark, marks

HEADINGS = ("method", "top causes", *map(str.lower, MEASURES.values()), "cost")
GRAPH_HEADINGS = ("graph", "true edges", "lag", "precision", "recall", "F1", "average precision", "cost")


def compare(
    study: Study, methods: Sequence[str], protocol: Protocol, progress: Progress
) -> tuple[dict[str, Finding], dict[str, str]]:
    """By method, the scored findings, and why the others have none. What the study holds is not run again."""
    kept = {each.explanation.method: dict(each.explanation.parameters) for each in study.findings}
    request = Request({id: kept.get(id, {}) for id in methods}, protocol)
    problems: dict[str, str] = {}
    if study.task.rom.available:
        for step in answer(study, Oracle(study.task), request, progress):
            merge(study, step.study)
            problems |= {step.method: step.problem} if step.problem else {}
    found = {id: it for id in (ORACLE, *methods) if (it := request.found(study, id)) and it.score}
    if not study.task.rom.available:
        if not found:
            raise WorkbenchError("The session holds none of these results, so it needs its ROM: use --rom.")
        absent = (id for id in (ORACLE, *methods) if id not in found)
        problems = {id: f"The session holds no scored result of {id}, so it needs --rom." for id in absent}
    return found, problems


def table(
    study: Study, findings: Mapping[str, Finding], protocol: Protocol, names: Names
) -> Iterator[list[str]]:
    """Of those that weigh causes."""
    for method, finding in findings.items():
        if (explanation := finding.explanation).form != "graph":
            yield [
                method,
                CauseComparison.of(study, explanation, protocol).strongest(names),
                *marks(finding.score).values(),
                "" if method == ORACLE else spent(explanation.cost),
            ]


def graph_table(study: Study, findings: Mapping[str, Finding], protocol: Protocol) -> Iterator[list[str]]:
    """Each graph against its own true edges, as in the figure."""
    oracle = Oracle(study.task)
    for method, finding in findings.items():
        if (graph := finding.explanation).form == "graph":
            edges, truth = compare_graph(study, graph, graph.lag or 1, protocol, oracle)
            scores = edges.precision, edges.recall, edges.f1, edges.average_precision
            yield [
                method,
                TRUE_GRAPHS[truth].title.lower(),
                str(graph.lag),
                *map(mark, scores),
                spent(graph.cost),
            ]
