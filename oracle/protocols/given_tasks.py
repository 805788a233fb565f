"""The rule of a protocol whose tasks are not a game's."""

from typing import Any, ClassVar

from core.study.system import Output
from core.support.errors import WorkbenchError
from oracle.protocols.base import TaskRule


class GivenTasks(TaskRule):
    """Each `Source` of a run brings its own tasks, so there are none to pick in a game."""

    usual_games = "core"
    regimes: ClassVar[dict[type[Output], str]] = {}

    def check_is_for_games(self) -> None:
        raise self._refusal()

    def moment(self, rom: Any, episode: int) -> Any:
        raise self._refusal()

    def at(self, moment: Any) -> list[Any]:
        raise self._refusal()

    def _refusal(self) -> WorkbenchError:
        return WorkbenchError(
            f"The tasks of the protocol {self.protocol.name!r} are not about a game's cells, "
            "so only the command that made them can run them again."
        )
