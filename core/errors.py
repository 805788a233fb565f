"""The errors that bad input and cancelling raise."""


class WorkbenchError(Exception):
    """Bad input. The message is one sentence that names the cause."""


class Cancelled(Exception):
    """Long work was stopped on request."""
