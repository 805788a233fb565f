"""A named run that may have forked from another."""

from core.state import State
from core.timeline.edits import START, Position
from core.timeline.run import Run


class Branch(Run):
    """One of a timeline's runs. The first has no parent."""

    def __init__(
        self, start: State, name: str, parent: "Branch | None" = None, fork: Position = START
    ) -> None:
        super().__init__(start)
        self.name, self.parent, self.fork = name, parent, fork
        self.reached = fork
        """The furthest position that the user has been to. What lies before it is the past."""

    def __repr__(self) -> str:
        return f"<Branch {self.name!r}, {self.frames} frames>"
