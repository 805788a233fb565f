"""Users' own outputs, policies and agents: how they are registered, named and called."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from core.study.method import describe_failure
from core.support.errors import Cancelled, WorkbenchError, unknown_name


@dataclass(frozen=True, eq=False)
class OwnCode:
    """A registered function. `kind` is "output", "policy" or "agent", and `settings` are its decorator's."""

    kind: str
    name: str
    function: Callable[..., Any]
    arguments: int
    settings: Mapping[str, Any] = field(default_factory=dict)

    def call(self, *arguments: Any) -> Any:
        try:
            return self.function(*arguments)
        except Cancelled:
            raise
        except (Exception, SystemExit) as error:
            problem = describe_failure(error, self._place[0])
            raise WorkbenchError(f"The {self.kind} {self.name} raised {problem}.") from error

    def refuse(self, result: str, wanted: str) -> WorkbenchError:
        file, line = self._place
        where = f", in line {line} of {Path(file).name}," if file else ""
        return WorkbenchError(f"The {self.kind} {self.name}{where} must return {wanted}, not {result}.")

    @property
    def _place(self) -> tuple[str, int]:
        code = getattr(inspect.unwrap(self.function), "__code__", None)
        return (code.co_filename, code.co_firstlineno) if code else ("", 0)


OWN_CODE: dict[tuple[str, str], OwnCode] = {}
"""By kind and name."""


def find_code(kind: str, name: str) -> OwnCode:
    if (kind, name) not in OWN_CODE:
        known = [each.name for each in OWN_CODE.values() if each.kind == kind]
        error = unknown_name(kind, name, known) if known else f"There is no {kind} called {name!r}."
        raise WorkbenchError(f"{error} Load the file that has it, with --plugin or wb.load_plugin.")
    return OWN_CODE[kind, name]


@dataclass(frozen=True, eq=False)
class Named:
    """Stands for a user's function. Only its name is stored or pickled.

    It keeps the first function that it finds under that name, and equals another only if they keep the same
    one. So nothing that was worked out with a function is taken for its successor's.
    """

    name: str
    kind: ClassVar[str]

    def __post_init__(self) -> None:
        self._found()

    @classmethod
    def check_name(cls, name: object) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]*", name):
            raise WorkbenchError(
                f"The {cls.kind} needs a name of letters, digits, '_' and '-', as in @wb.{cls.kind}('mine')."
            )

    @classmethod
    def register(
        cls, name: str, function: Callable[..., Any], signatures: Mapping[int, str], **settings: Any
    ) -> Self:
        """`signatures` says in words what the function may take, by the number of arguments."""
        fitting = [count for count in signatures if _takes(function, count)]
        if not fitting:
            wanted = " or ".join(signatures.values())
            raise WorkbenchError(f"The {cls.kind} {name} must be a function of {wanted}.")
        # The same module may register a name again, as a notebook does whenever a cell is run.
        if (taken := OWN_CODE.get((cls.kind, name))) and taken.function.__module__ != function.__module__:
            raise WorkbenchError(f"The {cls.kind} name {name!r} is already taken.")
        # In `f(ram, cell=3)` the second parameter is not the screen, and in `f(ram, screen=None)` it is.
        count = max(fitting) if "screen" in inspect.signature(function).parameters else min(fitting)
        OWN_CODE[cls.kind, name] = OwnCode(cls.kind, name, function, count, settings)
        return cls(name)

    @property
    def is_loaded(self) -> bool:
        return self._found() is not None

    @property
    def code(self) -> OwnCode:
        return self._found() or find_code(self.kind, self.name)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """The function itself, so that its author can try it and build on it."""
        return self.code.function(*arguments, **options)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and (self.name, self._found()) == (other.name, other._found())

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.name,)

    def _found(self) -> OwnCode | None:
        if vars(self).get("_code") is None:
            vars(self)["_code"] = OWN_CODE.get((self.kind, self.name))
        found: OwnCode | None = vars(self)["_code"]
        return found


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True
