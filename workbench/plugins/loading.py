"""Running a plug-in's file, in this process and in workers."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from core.study.method import REGISTRY, Method, describe_failure
from core.support.checks import as_path
from core.support.errors import WorkbenchError
from core.support.files import PathLike
from core.vcs.study.own import OWN_CODE, OwnCode
from workbench.import_guard import HOME
from workbench.plugins.by_value import TypedCode, is_typed
from workbench.plugins.sibling_imports import Sibling, provide, siblings_of
from workbench.registry import REGISTRY_LOCK, list_methods


@dataclass(frozen=True)
class Plugin:
    """A file as it was when loaded. It carries its sources, so a worker needs no access to the files."""

    path: Path
    source: bytes = field(repr=False)
    siblings: tuple[Sibling, ...]

    @classmethod
    def read(cls, path: Path) -> "Plugin":
        source = path.read_bytes()
        return cls(path, source, siblings_of(source, path.parent))

    @property
    def digest(self) -> str:
        sources = [self.source, *((each.module, each.source) for each in self.siblings)]
        return sha256(repr(sources).encode()).hexdigest()

    @property
    def module(self) -> str:
        """A name that no other module has, whatever the file is called."""
        return f"_plugin_{sha256(os.fsencode(self.path)).hexdigest()[:16]}"

    @property
    def methods(self) -> list[Method]:
        return [each for each in list_methods(vision=True) if each.function.__module__ == self.module]

    @property
    def own_code(self) -> list[OwnCode]:
        """Its outputs, policies and agents."""
        return [each for each in OWN_CODE.values() if each.function.__module__ == self.module]


_LOADED: dict[Path, Plugin] = {}


def load_plugin(path: PathLike) -> list[Method]:
    """Run a Python file, and return the methods that it registers. Loading it again replaces them.

    Args:
        path: A file with functions marked by `@wb.method`, `@wb.output`, `@wb.policy` or `@wb.agent`. It
            may import the files beside it. If it fails, the registry stays as it was.

    Example:
        with open("mine.py", "w") as file:
            print("import workbench as wb", file=file)
            print("@wb.method('mine', access=wb.Access.NONE)", file=file)
            print("def mine(subject): return subject.values", file=file)
        [mine] = wb.load_plugin("mine.py")
    """
    file = as_path(path).resolve()
    try:
        plugin = Plugin.read(file)
    except OSError as error:
        raise WorkbenchError(f"The plug-in {os.fspath(path)!r} cannot be read: {error.strerror}.") from None
    _install(plugin)
    return plugin.methods


def loaded_plugins() -> tuple[Plugin, ...]:
    """The files that have been loaded."""
    return tuple(_LOADED.values())


def plugins_for(ids: Iterable[str]) -> tuple[Plugin | TypedCode, ...]:
    """What another process needs to run these methods on any task, for `install_plugins`."""
    known = (REGISTRY[id] for id in dict.fromkeys(ids) if id in REGISTRY)
    typed = [TypedCode.of(each) for each in known if is_typed(each.function)]
    for own in (each for each in OWN_CODE.values() if is_typed(each.function)):
        with suppress(WorkbenchError):  # If the run uses it, its digest has already been refused.
            typed.append(TypedCode.of(own))
    return (*loaded_plugins(), *typed)


def code_digest(method: Method | OwnCode) -> str:
    """Of a user's method: its files, or its code if it is in none. A built-in one has only its version."""
    if is_typed(method.function):
        return TypedCode.of(method).parcel.digest
    module = method.function.__module__
    for plugin in loaded_plugins():
        if module in (plugin.module, *(each.module for each in plugin.siblings)):
            return plugin.digest
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and not (path := Path(file).resolve()).is_relative_to(HOME / "methods"):
        with suppress(OSError):
            return Plugin.read(path).digest
    return ""


def install_plugins(plugins: Iterable[Plugin | TypedCode]) -> None:
    """Load another process's plug-ins. Those already loaded cost nothing, so every job may call this."""
    with REGISTRY_LOCK:
        for plugin in plugins:
            if isinstance(plugin, TypedCode):
                plugin.install()
            elif _LOADED.get(plugin.path) != plugin:
                _install(plugin)


def _install(plugin: Plugin) -> None:
    """A plug-in that fails leaves the registry as it was."""
    with REGISTRY_LOCK:
        before = {each.id: each for each in list_methods(vision=True)}
        for earlier in plugin.methods:
            del REGISTRY[earlier.id]
        own_before = dict(OWN_CODE)
        for own in plugin.own_code:
            del OWN_CODE[own.kind, own.name]
        try:
            _run(plugin)
        except BaseException:
            OWN_CODE.clear()
            OWN_CODE.update(own_before)
            REGISTRY.clear()
            REGISTRY.update(before)
            provide(each for loaded in _LOADED.values() for each in loaded.siblings)
            raise
        _LOADED[plugin.path] = plugin


def _run(plugin: Plugin) -> None:
    module = sys.modules[plugin.module] = ModuleType(plugin.module)
    module.__file__ = str(plugin.path)
    if str(plugin.path.parent) not in sys.path:
        sys.path.append(str(plugin.path.parent))  # For its siblings. Last, so that they hide nothing.
    provide(plugin.siblings)
    try:
        exec(compile(plugin.source, plugin.path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        problem = describe_failure(error, module.__file__)
        raise WorkbenchError(f"The plug-in {plugin.path.name!r} could not be loaded: {problem}.") from error
    if not plugin.methods and not plugin.own_code:
        raise WorkbenchError(
            f"The plug-in {plugin.path.name!r} has no function marked with @wb.method, "
            "@wb.output, @wb.policy or @wb.agent."
        )
