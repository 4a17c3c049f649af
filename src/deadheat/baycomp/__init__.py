"""Run programs written for baycomp 1.0.3: `from deadheat import baycomp`.

"Left" is the first model being better and "right" the second. docs/baycomp.md lists where the
answers differ on purpose.
"""

from .._stored.moved import forwarding as _forwarding
from . import multiple as multiple
from . import single as single
from ._multiple import HierarchicalTest, SignedRankTest, SignTest, two_on_multiple
from ._single import CorrelatedTTest, two_on_single

__all__ = [
    "CorrelatedTTest",
    "HierarchicalTest",
    "SignTest",
    "SignedRankTest",
    "two_on_multiple",
    "two_on_single",
]
__getattr__ = _forwarding(__name__)
