"""One pass over each row's differences, on NumPy. See `_lanes.summary`."""

import numpy as np

from .._base.aliases import Array
from .._lanes import summary as layout
from .._lanes.summary import MOST_ROPES, Operands


def summarise(operands: Operands, ropes: Array, peak: float, out: Array) -> None:
    """Write `out[row, column]`. No score is larger than `peak`."""
    x, y, of_x, of_y = operands
    z, error, edges = x - y, np.abs(x) * of_x + np.abs(y) * of_y, ropes[:, None]
    missing = np.isnan(z)
    z -= z.clip(-error, error)
    out[:, layout.COUNT] = z.shape[1] - missing.sum(axis=1)
    for column, counted in (
        (layout.WINS, z > edges),
        (layout.LOSSES, z < -edges),
        (layout.ZEROS, z == 0),
    ):
        out[:, column] = counted.sum(axis=1)
    z[missing] = error[missing] = 0
    scale = 1 / np.maximum(np.where(ropes > 0, ropes, peak), 1e-300)
    with np.errstate(over="ignore"):
        signed = (z * scale[:, None]).clip(-MOST_ROPES, MOST_ROPES)
        out[:, layout.ERRORS] = error.sum(axis=1) * scale
    squares = signed * signed
    out[:, layout.TOTAL], out[:, layout.SQUARES] = signed.sum(axis=1), squares.sum(axis=1)
    out[:, layout.CUBES] = np.einsum("ij,ij->i", signed, squares)
    out[:, layout.FARTHEST], out[:, layout.EDGE] = np.sqrt(squares.max(axis=1)), ropes > 0
