"""How a command's `--help` reads."""

from typing import Any

from typer.core import TyperArgument, TyperCommand


class Command(TyperCommand):
    """Shows arguments by name alone, without the braces and Python types that Typer adds."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [piece.replace("{", "").replace("}", "") for piece in super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        every = self.get_params(ctx)
        arguments = [(each.metavar, each.help) for each in every if isinstance(each, TyperArgument)]
        sections: dict[str, list[Any]] = {"Arguments": arguments, "Options": []}
        for each in (each for each in every if not isinstance(each, TyperArgument)):
            heading = getattr(each, "rich_help_panel", None) or "Options"
            sections.setdefault(heading, []).append(each.get_help_record(ctx))
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
