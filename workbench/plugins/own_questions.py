"""Ties a run to the user's outputs and policy, so that other code never shares its digest or its cache."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from hashlib import sha256

from core.study.protocol import REGIMES, SCORE, Protocol
from core.support.checks import briefly, listed
from core.support.errors import WorkbenchError
from core.vcs.study.own import OWN_CODE, Named, find_code
from core.vcs.study.own_outputs import OwnOutput
from core.vcs.study.policies import AgentPolicy, AnyPolicy, as_policy
from workbench.plugins.loading import code_digest
from workbench.registry import list_methods


def with_own(
    protocol: Protocol, outputs: Sequence[OwnOutput | str] = (), policy: AnyPolicy = None
) -> Protocol:
    """The protocol with these in place of its own, where they are given, and with the hash of their code."""
    list_methods()  # Installed packages register their outputs and policies as they are imported.
    if names := [_output_name(each) for each in listed(outputs, what="outputs")]:
        built_in = REGIMES if (OwnOutput.kind, SCORE) in OWN_CODE else (*REGIMES, SCORE)
        kinds, own = (tuple(name for name in names if (name in built_in) == side) for side in (True, False))
        protocol = replace(protocol, outputs=kinds, own_outputs=own)
    if chosen := as_policy(policy):
        protocol = replace(protocol, policy=chosen.name)
    used = [*map(OwnOutput, protocol.own_outputs), as_policy(protocol.policy)]
    for name in protocol.own_outputs:
        find_code(OwnOutput.kind, name)
    return replace(protocol, code=own_digest(used))


def own_digest(used: Iterable[object]) -> str:
    """Of the code and settings of the user's loaded functions among these, and any agent's weights."""
    named = [each for each in used if isinstance(each, Named)]
    keys = dict.fromkeys((each.kind, each.name) for each in named)
    found: list[object] = [
        (key, code_digest(OWN_CODE[key]), OWN_CODE[key].settings) for key in keys if key in OWN_CODE
    ]
    found += dict.fromkeys(each.digest for each in named if isinstance(each, AgentPolicy))
    return sha256(repr(found).encode()).hexdigest()[:16] if found else ""


def _output_name(output: object) -> str:
    if not isinstance(output, OwnOutput | str):
        raise WorkbenchError(
            f"A run's outputs are {', '.join(REGIMES)} or functions marked with @wb.output, "
            f"not {briefly(output)}."
        )
    return output if isinstance(output, str) else output.name
