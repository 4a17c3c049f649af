"""Race and tune programs in any language: their commands, their processes, and irace's files."""

from ._report import ProgramsResult
from ._request import Request
from ._run import race_programs
from ._tuning import tune_program

__all__ = ["ProgramsResult", "Request", "race_programs", "tune_program"]
