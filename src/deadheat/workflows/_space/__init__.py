"""A space of parameters with conditions, from a dict, from ConfigSpace or from irace's file."""

from ._expressions import parse as parse
from ._irace import as_text as as_text
from ._irace import lines as lines
from ._irace import read_configurations as read_configurations
from ._irace import read_parameters as read_parameters
from ._irace import switches as switches
from ._irace import value_of as value_of
from ._read import Parameter as Parameter
from ._read import read_space as read_space
from ._space import Space as Space
