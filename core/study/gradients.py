"""What the gradient methods have in common."""

from typing import Annotated, Literal

from core.study.parameters import About

Rule = Annotated[
    Literal["secant", "content"],
    About("Secant gradients pass through branches, indexing and timing; content ones follow values alone."),
]
"""The `rule` parameter of a gradient method."""
