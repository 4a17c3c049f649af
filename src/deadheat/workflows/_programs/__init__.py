"""Race programs in any language: their commands, their processes, and irace's files."""

from ._report import ProgramsResult
from ._request import Request
from ._run import race_programs

__all__ = ["ProgramsResult", "Request", "race_programs"]
