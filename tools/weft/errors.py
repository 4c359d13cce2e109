"""The one exception that the tools raise for bad input."""


class WeftError(Exception):
    """Something the user can put right. The message is one line that names the cause."""
