"""Tell whether a probabilistic model has learned the distribution at every input."""

from ._calibrate import calibrate
from ._classes import ClassesResult
from ._outcomes import calibrate_outcomes
from ._outcomes_result import OutcomesResult
from ._result import CalibrationResult

__all__ = [
    "CalibrationResult",
    "ClassesResult",
    "OutcomesResult",
    "calibrate",
    "calibrate_outcomes",
]
