"""A comparison over time, as a GIF for slides."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from core.reporting.exhibit import Exhibit
from core.reporting.verdict import Verdict
from core.study.method import ORACLE
from core.study.protocol import Protocol, load_protocol
from core.study.study import Study
from core.support.checks import as_path, check_progress, whole_number
from core.support.errors import WorkbenchError
from core.support.files import PathLike, make_folder, write_atomically
from core.support.progress import Progress, part, quiet
from core.vcs.console.console import Console
from core.vcs.study.outputs import ChangedPixels
from core.vcs.study.task import GameTask
from resources.labels import cell_names
from workbench.comparison import asking, fairness
from workbench.comparison.answering import Request
from workbench.comparison.exhibits import exhibits_of, plain_exhibit
from workbench.comparison.naming import Names, question
from workbench.comparison.shares import title_of
from workbench.figure.side_by_side import Parameters, fill_in, request_for

MOMENTS, MOST_MOMENTS, EVERY, MOST_EVERY = 12, 120, 4, 600
_MILLISECONDS, _DPI = 700, 110


def save_animation(
    path: PathLike,
    task: GameTask,
    methods: Iterable[str] | str | None = None,
    claim: str | None = fairness.OWN,
    *,
    moments: int = MOMENTS,
    every: int = EVERY,
    actions: Iterable[int] | None = None,
    parameters: Parameters | None = None,
    protocol: Protocol | PathLike = "standard",
    names: Names | None = None,
    progress: Progress = quiet,
) -> None:
    """Play on from a task, compare the methods again every few frames, and write a GIF with a page for each.

    The object is found again at each moment, and changed pixels stand in while it is off screen.

    Args:
        path: It ends in .gif. Nothing is written until the last page is drawn.
        task: The first moment.
        methods: As for `compare_methods`, and so are `parameters`, `protocol` and `names`.
        claim: One claim, or "own" for each method's own; or None for F, S and M against one truth.
        moments: How many pages, at most 120.
        every: Frames from one to the next.
        actions: The inputs from the task's start on; by default its own. The last is held.
        progress: Called with the share done, and may raise `wb.Cancelled`.

    Example:
        wb.save_animation("ball.gif", task, ["occlusion"], moments=2)
    """
    check_progress(progress)
    if (file := as_path(path)).suffix.lower() != ".gif":
        raise WorkbenchError(f"Cannot animate {file.name!r}: the name must end in .gif.")
    if not isinstance(task, GameTask):
        raise WorkbenchError(f"An animation starts from a game's Task, not a {type(task).__name__}.")
    if not task.rom.available:
        raise WorkbenchError("An animation plays the game on, so it needs the ROM.")
    count = whole_number(moments, "The number of moments", 1, MOST_MOMENTS)
    every = whole_number(every, "The frames between moments", 1, MOST_EVERY)
    request = request_for(Study(task), methods, claim, parameters, load_protocol(protocol))
    names, needed = cell_names(task.rom.game_md5) if names is None else names, count * every + task.horizon
    if actions is not None and (isinstance(actions, str) or not isinstance(actions, Iterable)):
        raise WorkbenchError(f"The actions are a list with one for each frame, not {actions!r}.")
    inputs = [*islice(() if actions is None else actions, needed)] or [*task.actions]
    pages = []
    for place, each in enumerate(_played_on(task, (inputs + inputs[-1:] * needed)[:needed], count, every)):
        study = Study(each)
        problems = fill_in(study, request, part(progress, 0.8 * place / count, 0.8 * (place + 1) / count))
        pages.append((study, _exhibits(study, request, problems, names)))
    if not any(exhibits for _, exhibits in pages):
        raise WorkbenchError("There is nothing to animate: no chosen method answers the claim.")
    _write(file, pages, names, fairness.left_out_in_words(request.left_out(study)), part(progress, 0.8, 1))


def _played_on(task: GameTask, actions: Sequence[int], count: int, every: int) -> Iterator[GameTask]:
    console, tracked = Console(task.rom), asking.track_output(task)
    console.restore(task.state)
    for start in range(0, count * every, every):
        inputs = actions[start : start + task.horizon]
        moment = GameTask(console, inputs, task.output, task.causes, task.system.policy)
        again = tracked.task(moment) if start else moment
        if again.readable:
            tracked = asking.track_output(again)
        yield again if again.readable else moment.replace(output=ChangedPixels())
        for action in actions[start : start + every]:
            console.step(action)


def _exhibits(study: Study, request: Request, problems: dict[str, str], names: Names) -> list[Exhibit]:
    if request.claim:
        shown = exhibits_of(
            study, {id: it for id in request.methods if (it := request.marked(study, id))}, names
        )
    else:
        findings = filter(None, (request.found(study, id) for id in (ORACLE, *request.methods)))
        shown = [plain_exhibit(study, each, request.protocol, names) for each in findings]
    nothing = 0.0 * study.task.values
    return shown + [Exhibit(title_of(id), Verdict("No result", why), nothing) for id, why in problems.items()]


def _write(
    file: Path, pages: list[tuple[Study, list[Exhibit]]], names: Names, note: str, progress: Progress
) -> None:
    from PIL import Image

    from workbench.figure.page import rendering
    from workbench.figure.panes import draw_page, page_size

    images, inches = [], page_size(max(len(exhibits) for _, exhibits in pages))
    for place, (study, exhibits) in enumerate(pages):
        progress(place / len(pages))
        with rendering(picture := io.BytesIO(), "png", _DPI, inches) as figure:
            draw_page(figure, study, question(study.task, names), exhibits, note)
        page = Image.open(picture).convert("RGB")
        images.append(page.quantize(method=Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE))
    gif = io.BytesIO()
    images[0].save(gif, "GIF", save_all=True, append_images=images[1:], duration=_MILLISECONDS, loop=0)
    progress(1)
    make_folder(file.parent)
    write_atomically(file, gif.getvalue())
