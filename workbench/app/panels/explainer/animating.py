"""Exports the comparison on show, played on over time, as a GIF."""

from functools import partial
from typing import Any

from workbench.app.common import dialogs
from workbench.app.common.context import Context
from workbench.app.explainer.explainer import Explainer
from workbench.figure.animation import EVERY, MOMENTS, save_animation


def export_gif(context: Context) -> None:
    """It takes the timeline's inputs if the game is at the task, and else holds the task's last."""
    context.set_playing(False)
    explainer = Explainer.of(context)
    current, choices = explainer.current, explainer.choices
    if (task := current.task) is None:
        return context.notify("There is no comparison to export yet.")
    actions = [*task.actions]
    if current.in_debugger and not current.stale:
        done = task.horizon + context.debugger.console.mid_frame
        actions += context.debugger.next_actions(done + MOMENTS * EVERY)[done:]
    methods = [id for id in choices.methods if id not in explainer.answers.failures]
    parameters = {id: choices.parameters.get(id, {}) for id in methods}
    options: dict[str, Any] = {
        "actions": actions,
        "parameters": parameters,
        "protocol": choices.protocol,
        "names": current.names,
    }
    if path := dialogs.ask_for_path(context, "Export", "GIF (*.gif)", "comparison.gif"):
        save = partial(save_animation, path, task, methods, choices.claim, moments=MOMENTS, **options)
        context.worker.start(
            "Drawing the GIF",
            lambda job: save(progress=job.progress),
            lambda _: context.notify(f"Exported {path.name}."),
        )
