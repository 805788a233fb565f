"""What the table and the figure both say of a finding."""

from core.study.results import Cost, Score


def marks(score: Score | None) -> dict[str, str]:
    values = {name: getattr(score, name, None) for name in "FSM"}
    return {name: "–" if value is None else f"{value:.2f}" for name, value in values.items()}


def marks_line(score: Score | None) -> str:
    return "   ".join(f"{name} {value}" for name, value in marks(score).items())


def spent(cost: Cost) -> str:
    frames = {"run": cost.frames, "watched": cost.observed_frames}
    kind = "watched" if cost.observed_frames and not cost.frames else "run"
    return f"{frames[kind]:,} frames {kind}"


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
