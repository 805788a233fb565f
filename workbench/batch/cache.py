"""What a run has finished, kept on disk so that it can resume. A damaged entry is simply made again."""

import gzip
import io
import json
import zlib
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import h5py

from core.reporting.leaderboard import Example, Record
from core.study.problems import Problem
from core.study.protocol import Protocol
from core.study.truth import Truth
from core.support.errors import WorkbenchError
from core.support.files import write_atomically
from core.support.plain import Plain, from_plain
from sessions.fields import numbered, read_as, write_field
from sessions.problems import read_problem, write_problem
from workbench import __version__

_PLAIN, _TRUTH = ".json.gz", ".h5.gz"
_DAMAGE = (OSError, EOFError, zlib.error, ValueError, TypeError, LookupError, WorkbenchError)


@dataclass(frozen=True)
class Outcome:
    """Of one method on one state."""

    records: tuple[Record, ...]
    example: Example | None = None

    @property
    def failed(self) -> bool:
        return any(record.error for record in self.records)


@dataclass(frozen=True)
class Cache:
    """An entry's name is a hash of all that decides it, so nothing stale is ever found.

    Entries are gzip files, whose checksum shows up damage that would still parse.
    """

    folder: Path
    protocol: Protocol

    def outcome(self, *key: Any) -> Outcome | None:
        return read_plain(self.folder, Outcome, self.protocol.digest, *key)

    def keep_outcome(self, outcome: Outcome, *key: Any) -> None:
        keep_plain(self.folder, outcome, self.protocol.digest, *key)

    def truth(self, *key: Any) -> Truth | None:
        with suppress(*_DAMAGE):
            with h5py.File(io.BytesIO(_read(self.folder, (self.protocol.digest, *key), _TRUTH))) as file:
                truth: Truth = read_as(Truth, file, "truth")
            return replace(truth, protocol=self.protocol)
        return None

    def keep_truth(self, truth: Truth, *key: Any) -> None:
        memory = io.BytesIO()
        with h5py.File(memory, "w") as file:
            write_field(file, "truth", truth)
        with suppress(WorkbenchError):  # A cluster's worker may not see the folder, and can do without.
            _write(self.folder, (self.protocol.digest, *key), _TRUTH, memory.getvalue())

    def problems(self, task: Any, *key: Any) -> list[Problem] | None:
        """Those of the state that this task starts from."""
        with suppress(*_DAMAGE):
            data = _read(self.folder, (self.protocol.digest, *key), _TRUTH)
            with h5py.File(io.BytesIO(data)) as file:
                return [read_problem(group, task.rom) for group in numbered(file)]
        return None

    def keep_problems(self, problems: list[Problem], *key: Any) -> None:
        with suppress(WorkbenchError):
            with h5py.File(memory := io.BytesIO(), "w") as file:
                for place, problem in enumerate(problems):
                    write_problem(file.create_group(str(place)), problem)
            _write(self.folder, (self.protocol.digest, *key), _TRUTH, memory.getvalue())


def read_plain(folder: Path, kind: type[Plain], *key: Any) -> Plain | None:
    """The dataclass that `keep_plain` has kept under this key, if any."""
    with suppress(*_DAMAGE):
        return from_plain(kind, json.loads(_read(folder, key, _PLAIN)))
    return None


def keep_plain(folder: Path, value: Any, *key: Any) -> None:
    _write(folder, key, _PLAIN, json.dumps(asdict(value)).encode())


def _read(folder: Path, key: tuple[Any, ...], suffix: str) -> bytes:
    return gzip.decompress(_path(folder, key, suffix).read_bytes())


def _write(folder: Path, key: tuple[Any, ...], suffix: str, data: bytes) -> None:
    write_atomically(_path(folder, key, suffix), gzip.compress(data, 1))


def _path(folder: Path, key: tuple[Any, ...], suffix: str) -> Path:
    return folder / (sha256(repr((__version__, *key)).encode()).hexdigest()[:24] + suffix)
