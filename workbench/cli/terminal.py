"""What the commands share: tables on standard output, and progress and complaints on standard error.

Whatever is printed has its control characters made visible, so that no name can command the terminal.
"""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from core.support.progress import Progress
from core.support.text import guard_streams, unguarded, visible

FAILURES_SHOWN = 20
_UNWRAPPED = 1000
_SECONDS_BETWEEN_LINES = 30
_TELLING_SHARE, _TELLING_SECONDS = 0.1, 300
"""So much of the work, or so long at it, tells its pace."""


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[str]], title: str = "", text_columns: int = 1
) -> None:
    """The first `text_columns` are set left and the rest right. Nothing in it is taken for markup."""
    from rich import box  # Only here, so that the window need not wait for it.
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, header in enumerate(headers):
        table.add_column(
            visible(header), justify="left" if index < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(visible, row))
    width = None if sys.stdout.isatty() else _UNWRAPPED
    console = Console(file=unguarded(sys.stdout), markup=False, emoji=False, highlight=False, width=width)
    if title:
        console.print(visible(title), style="bold")
    console.print(table)


def complain(*messages: str) -> None:
    """Each on a line of its own."""
    for message in messages:
        print(visible(message), file=sys.stderr)


@contextmanager
def if_interrupted(message: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        complain(message)
        raise


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar with the time remaining. A log gets a line now and then in its place."""
    from rich.console import Console
    from rich.progress import Progress as Bar

    console = Console(file=unguarded(sys.stderr), stderr=True)
    if not console.is_terminal:
        yield _progress_lines(title)
        return
    with Bar(console=console, transient=True, speed_estimate_period=3600) as bar:
        console.show_cursor()  # A command that Ctrl+C kills outright could not bring it back.
        guard_streams()  # The bar has put streams of its own in place, and will put ours back.
        job = bar.add_task(visible(title), total=1)
        yield lambda done: bar.update(job, completed=done)


def _progress_lines(title: str) -> Progress:
    """The pace is taken from the first line on, since the time before it goes on compiling and loading."""
    said = time.monotonic()
    first: tuple[float, float] | None = None

    def report(done: float) -> None:
        nonlocal said, first
        if 0 < done < 1 and time.monotonic() - said > _SECONDS_BETWEEN_LINES:
            said = time.monotonic()
            first = first or (said, done)
            complain(f"{title}: {done:.0%} done{_time_left(said - first[0], done - first[1], 1 - done)}.")

    return report


def _time_left(seconds: float, gained: float, remaining: float) -> str:
    if gained <= 0 or (gained < _TELLING_SHARE and seconds < _TELLING_SECONDS):
        return ""
    hours, minutes = divmod(max(1, round(seconds * remaining / gained / 60)), 60)
    return f", about {hours} h {minutes} min left" if hours else f", about {minutes} min left"
