"""Tuning: search a space with a model of the scores, race the finalists, and test the winner."""

from ._plan import Plan as Plan
from ._result import TuneResult as TuneResult
from ._run import run_plan as run_plan
from ._run import tune as tune
