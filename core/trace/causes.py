"""Which of the dependence graph's places each cause sets."""

from core.study.causes import RAM_CAUSES, REGISTERS, Cause
from core.trace import places

TIA_CAUSES = tuple(Cause("tia", register) for register in REGISTERS["tia"])

PLACES_OF: dict[Cause, tuple[int, ...]] = {
    **{cause: (cause.index,) for cause in RAM_CAUSES},
    **{cause: (places.TIA + cause.index,) for cause in TIA_CAUSES},
    **{Cause.cpu(name): (getattr(places, name),) for name in ("A", "X", "Y", "SP")},
    Cause.cpu("P"): places.FLAGS,
    Cause.riot("INTIM"): (places.TIMER,),
    Cause.riot("SWCHB"): (places.SWITCHES,),
    Cause.riot("SWACNT"): (places.SWACNT,),
}
CAUSE_AT = {place: cause for cause, held in PLACES_OF.items() for place in held}
