from core.study.method import method
from core.study.results import Graph
from core.study.subject import Access, Subject


@method(
    "connectomics",
    title="Connectomics",
    tradition="neuroscience",
    access=Access.INTERVENE,
    paper="Jonas & Kording 2017",
)
def connectomics(subject: Subject, *, offset: int = 17, lag: int = 1) -> Graph:
    """Stimulate one cell at a time, and draw an edge to every cell that differs afterwards."""
    cells = [cause.index for cause in subject.causes]
    intact = subject.rerun_ram([subject.values], frames=lag)[:, -1]
    stimulated = subject.rerun_ram(subject.alone((subject.values + offset) % 256), frames=lag)[:, -1]
    return Graph((stimulated != intact)[:, cells].astype(float), lag=lag)
