"""The `methods` command: the registry in words, for the terminal and for the manual."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from resources.inapplicable import INAPPLICABLE
from workbench.cli.options import Plugins, load_plugins
from workbench.cli.terminal import print_table

if TYPE_CHECKING:
    from core.study.method import Method
    from core.study.parameters import Parameter

_OPENING = """# Method reference

A claim is the question that a method answers; of several, the first is its home. A version is 1 unless
given."""

_CATALOGUE = """# The methods

Each method stands under its [claim](../concepts/claims.md), which is the question that it answers.
[Methods](../concepts/methods.md) explains access, baselines and budgets.

**For a method's formula, limits and parameters, run `vcs-workbench methods lime`,** or follow its link to the
docstring, which uses [this notation](../../methods/__init__.py). `vcs-workbench methods --markdown` prints
them all as one document, and `vcs-workbench methods --catalogue` writes this page."""


def methods(
    method: Annotated[
        str | None, Argument(metavar="METHOD", help="A method's id, to see its formula and parameters.")
    ] = None,
    plugin: Plugins = None,
    markdown: Annotated[bool, Option("--markdown", help="Print the whole reference page.")] = False,
    catalogue: Annotated[
        bool, Option("--catalogue", help="Print the manual's page, which has a line for each method.")
    ] = False,
) -> None:
    """List the explanation methods, or describe one."""
    from workbench.registry import find_method, list_methods, notation

    load_plugins(plugin)
    chosen = list_methods(vision=True) if method is None else [find_method(method)]
    if catalogue:
        print(catalogue_page(chosen), end="")
    elif markdown:
        print(reference_page(chosen), end="")
    elif method is None:
        rows = [(each.id, each.tradition, _claims(each), _access(each), each.summary) for each in chosen]
        print_table(("id", "tradition", "claim", "access", "what it does"), rows, text_columns=5)
        absent = [(each.title, each.paper, f"It {each.reason}.") for each in INAPPLICABLE]
        print_table(("method", "paper", "why not"), absent, "\nMethods that cannot apply to this machine", 3)
    else:
        [one] = chosen
        print(one.title, f"{_facts(one)} Version {one.version}.", "", one.description, sep="\n")
        if table := [(it.name, it.format(it.default), it.accepts, it.help) for it in one.parameters]:
            print_table(("parameter", "default", "takes", "meaning"), table, " ", text_columns=4)
        if one.tradition != "custom":
            print(f"\nNotation:\n{notation()}")


def catalogue_page(methods: "Sequence[Method]") -> str:
    """In Markdown: the methods by their home claim, and then those for agents alone, and the controls."""
    from core.study.claims import CLAIMS
    from core.study.subject import Access

    groups: dict[str, list[str]] = {claim: [] for claim in CLAIMS}
    for method in methods:
        home, *others = _claims(method).split(", ")
        name = f"`{method.id}`"
        if method.tradition != "custom":
            name = f"[{name}](../../{method.function.__module__.replace('.', '/')}.py)"
        summary = method.summary + "".join(f" It also claims `{claim}`." for claim in others)
        row = f"| {name} | {method.paper} | {_access(method)} | {summary} |"
        group = "for_agents" if Access.VISION in method.access else home
        groups.setdefault("controls" if method.tradition == "control" else group, []).append(row)
    head = "| Method | Paper | Access | What it does |\n|---|---|---|---|\n"
    tables = [
        f"## {group.replace('_', ' ').capitalize()}\n\n{head}" + "\n".join(rows)
        for group, rows in groups.items()
        if rows
    ]
    absent = ", ".join(each.title for each in INAPPLICABLE)
    ending = f"These have nothing to work on in a game, and `vcs-workbench methods` says why: {absent}."
    return "\n\n".join([_CATALOGUE, *tables, "## Methods that cannot apply", ending]) + "\n"


def reference_page(methods: "Sequence[Method]") -> str:
    """In Markdown. A parameter that is the same in several methods is described once."""
    from workbench.registry import notation

    traditions: dict[str, list[str]] = {}
    users: dict[str, list[str]] = {}
    for method in methods:
        traditions.setdefault(method.tradition, []).append(f"[{method.id}](#{method.id})")
        for parameter in method.parameters:
            users.setdefault(_item(parameter), []).append(method.id)
    shared = {item: ids for item, ids in users.items() if len(ids) > 1}
    blocks = [
        _OPENING,
        "\n".join(f"- **{name.capitalize()}:** {', '.join(links)}" for name, links in traditions.items()),
        f"## Notation\n\n{notation()}",
        "## Shared parameters" if shared else "",
        "\n".join(f"{item} In {', '.join(ids)}." for item, ids in shared.items()),
    ]
    for method in methods:
        version = f" Version {method.version}." if method.version > 1 else ""
        items = [_item(each) for each in method.parameters if _item(each) not in shared]
        if names := [f"`{each.name}`" for each in method.parameters if _item(each) in shared]:
            items.append(f"- [Shared](#shared-parameters): {', '.join(names)}")
        heading = f"## {method.id}\n\n**{method.title}.** {_facts(method)}{version}"
        blocks += [heading, method.description, "\n".join(items)]
    absent = "\n".join(f"- **{each.title}** ({each.paper}) {each.reason}." for each in INAPPLICABLE)
    return "\n\n".join(filter(None, [*blocks, "## Methods that cannot apply", absent])) + "\n"


def _item(parameter: "Parameter") -> str:
    default = parameter.format(parameter.default) or "[]"
    return f"- `{parameter.name}={default}` ({parameter.accepts}). {parameter.help}".rstrip()


def _facts(method: "Method") -> str:
    return f"{method.paper}. Claim: {_claims(method)}. Access: {_access(method)}.".removeprefix(". ")


def _claims(method: "Method") -> str:
    """Its home claim comes first."""
    return ", ".join(method.claims) or method.annotated_claim or "by its result"


def _access(method: "Method") -> str:
    return ", ".join(str(kind.name).lower() for kind in method.access) or "none"
