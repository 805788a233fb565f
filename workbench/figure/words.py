"""What the table and the figure both say of a finding."""

from core.study.results import Score


def marks(score: Score | None) -> dict[str, str]:
    values = {name: getattr(score, name, None) for name in "FSM"}
    return {name: "–" if value is None else f"{value:.2f}" for name, value in values.items()}


def marks_line(score: Score | None) -> str:
    return "   ".join(f"{name} {value}" for name, value in marks(score).items())


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
