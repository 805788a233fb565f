"""What a command has to say on standard error, apart from what depends on the machine."""

import re

from core.support.kernel_cache import NOTICE

_COMPILING = re.compile(NOTICE.format(".+"))
_PROGRESS = re.compile(r"[\w -]+: \d+% done(, about (\d+ h )?\d+ min left)?\.")


def complaints(stderr):
    """Its lines, less those of progress and of compiling, which come and go with the load and the cache."""
    return [
        line for line in stderr.splitlines() if not (_COMPILING.fullmatch(line) or _PROGRESS.fullmatch(line))
    ]
