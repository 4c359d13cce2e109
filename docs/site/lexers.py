"""Colours for two kinds of fence that Pygments misreads."""

from pygments.lexer import RegexLexer, bygroups
from pygments.token import Comment, Generic, Keyword, Name, Text


class Transcript(RegexLexer):  # type: ignore[misc]
    """Pygments would take a backtrace's `#0` for a root prompt."""

    tokens = {"root": [(r"(\$ |\(gdb\) )(.*\n)", bygroups(Generic.Prompt, Generic.Strong)),
                       (r".*\n", Text)]}


class Assembly(RegexLexer):  # type: ignore[misc]
    """For every processor. Pygments would take aarch64's `#16` for a comment."""

    tokens = {"root": [(r"//.*", Comment), (r"^[\w.]+:", Name.Function),
                       (r"^[ \t]*[\w.#]+", Keyword), (r"(?s).", Text)]}
