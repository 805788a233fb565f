"""Says in words where a method went wrong. A reason is given only where the study's runs bear it out."""

import numpy as np

from core.reporting.verdict import Verdict
from core.study.method import ORACLE, REGISTRY
from core.study.results import Attribution
from core.study.study import Study
from core.study.subject import Access
from workbench.comparison.naming import Names, cause_name
from workbench.comparison.shares import EXPECTED, CauseComparison

_AGREES = 0.2
"""The most weight that may be out of place in an explanation that is said to agree with the truth."""
_WRONG = 0.5


def verdict_on(compared: CauseComparison, names: Names) -> Verdict:
    if compared.explanation.method == EXPECTED:
        return Verdict("From the program's formula", "What a method should find here.")
    return (truth_verdict if compared.explanation.method == ORACLE else verdict)(compared, names)


def truth_verdict(compared: CauseComparison, names: Names) -> Verdict:
    shares, causes = compared.shares, compared.study.task.causes
    own = compared.leaves_out_output
    aside = " The cell's own earlier value is left out." if own else ""
    if not shares.any():
        return Verdict(
            "Nothing else decides it" if own else "Nothing decides it",
            f"No {_cause(compared)}, set alone to the values tried, moves this output.{aside}",
        )
    first, count = int(shares.argmax()), np.count_nonzero(shares)
    moving = "1 cause moves" if count == 1 else f"{count} causes move"
    return Verdict(
        f"The truth: mostly {cause_name(causes[first], names)}" if shares[first] > 0.5 else "The truth",
        "Each cause was set to other values and the game re-run. "
        f"Of {len(causes) - own}, {moving} the output.{aside}",
        cause=first,
    )


def verdict(compared: CauseComparison, names: Names) -> Verdict:
    """The method's own warnings come first, as they may be the whole reason."""
    found = _against_truth(compared, names)
    return found._replace(why=" ".join([*compared.explanation.warnings, found.why]).strip())


def _against_truth(compared: CauseComparison, names: Names) -> Verdict:
    shares, true, causes = compared.shares, compared.true, compared.study.task.causes
    if true is None:
        return Verdict(
            "Not scored yet" if shares.any() else "Empty", "The truth is measured when the game pauses."
        )
    if not true.any():
        return Verdict(
            "Nothing to find", f"No {_cause(compared)} has any effect, so the scores are undefined."
        )
    missed, invented = int(compared.difference.argmin()), int(compared.difference.argmax())
    misplaced = compared.difference.clip(0).sum() if shares.any() else 1
    of = "outgoing edges" if compared.explanation.form == "graph" else "effect"
    if misplaced <= _AGREES:
        return Verdict(
            "Agrees with the truth", f"{1 - misplaced:.0%} of its weight is in the right place.", "good"
        )
    name, lost = cause_name(causes[missed], names), shares[missed] < true[missed] / 20
    if not shares.any():
        return _nothing_named(compared, missed, name, f"{name} has {true[missed]:.0%} of the true {of}.")
    headline = f"{'Misses' if lost else 'Underrates'} {name}"
    facts = [
        f"It has {true[missed]:.0%} of the true {of} but gets {shares[missed]:.0%}.",
        _why(compared, missed, invented, names),
    ]
    if (idle := shares[true == 0].sum()) > _AGREES:
        facts.append(f"{idle:.0%} goes to causes with no effect.")
    else:
        facts.append(f"{cause_name(causes[invented], names)} gets too much.")
    return Verdict(headline, " ".join(filter(None, facts)), "bad" if misplaced > _WRONG else "fair", missed)


def _nothing_named(compared: CauseComparison, missed: int, name: str, truth: str) -> Verdict:
    """Only the method knows why it is empty, and its warnings say so: no reason is guessed."""
    explanation = compared.explanation
    if explanation.empty:
        return Verdict(f"Empty: misses {name}", truth, "bad", missed)
    unscored = "a cell's edge to itself" if explanation.form == "graph" else "the cell's own earlier value"
    where = unscored if explanation.values.any() else "later frames"
    return Verdict(
        f"Misses {name}", f"All its weight is on {where}, which is not scored. {truth}", "bad", missed
    )


def _cause(compared: CauseComparison) -> str:
    return "other cause" if compared.leaves_out_output else "cause"


def _why(compared: CauseComparison, cause: int, invented: int, names: Names) -> str:
    explanation, cost = compared.explanation, compared.explanation.cost
    access = REGISTRY[explanation.method].access if explanation.method in REGISTRY else None
    if access == Access.NONE:
        return "This method never looks at the game."
    if access == Access.OBSERVE:
        return "Watching play cannot tell a cause from a bystander."
    if not isinstance(explanation, Attribution):
        return ""
    flat = not explanation.values[cause]
    if flat and explanation.baseline == "zero" and compared.study.task.values[cause] == 0:
        return "It holds 0, just like the baseline."
    if flat and explanation.kind == "slope" and (moves := _nudge_moves(compared.study, cause)) is not None:
        if moves:
            return "A step of 1 moves the output, but the gradient does not show it."
        return "A step of 1 changes nothing, so there is no slope to see."
    if cost.vanished > cost.runs / 4:
        return (
            f"The object vanished in {cost.vanished / cost.runs:.0%} of the runs, which reads as no effect."
        )
    if explanation.kind == "slope" and _nudge_moves(compared.study, invented) is False:
        name = cause_name(compared.study.task.causes[invented], names)
        return f"The gradient is steep in {name}, where a step of 1 changes nothing."
    if explanation.kind == "slope":
        return "A slope is per step of 1, and ignores how far a cause can range."
    return ""


def _nudge_moves(study: Study, cause: int) -> bool | None:
    """Whether one more or one less changes the output; None if that has not been tried."""
    values = (study.task.values[cause] + np.array([-1, 1])) % study.task.causes[cause].size
    tried = (each for each in study.effects if not each.clamp and each.tried[cause, values].all())
    return next((bool(each.delta[cause, values].any()) for each in tried), None)
