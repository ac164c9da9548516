"""The errors that bad input raises. The command line shows each as one line."""

from typing import Self


class SakiyomiError(Exception):
    """Something that the user can put right; the message says what and where."""

    def at(self, place: object) -> Self:
        """The same error, with a place before its message."""
        self.args = (f"{place}: {self}",)
        return self


class MalformedError(SakiyomiError, ValueError):
    """Text or a file that cannot be read as what it should be."""


class UnsupportedError(SakiyomiError):
    """Well-formed input of a kind that sakiyomi does not handle."""


class IllegalError(SakiyomiError, ValueError):
    """An action, event or result that the rules do not allow."""


class UsageError(SakiyomiError, ValueError):
    """Settings or arguments that make no sense."""
