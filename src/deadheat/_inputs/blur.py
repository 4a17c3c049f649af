"""Notice scores that are stored more coarsely than their rope is wide."""

import numpy as np

from .batch import Batch
from .operands import Operand


def is_narrower(rope: Operand, error: float) -> bool:
    """Say whether any rope is above 0 and below this error."""
    ropes = rope.values
    if ropes.size == 1:
        return bool(0 < ropes.item() < error)
    return bool(((ropes > 0) & (ropes < error)).any())


def blurred_rope(
    x: Operand, y: Operand | None, rope: Operand, batch: Batch, peak: float
) -> list[str]:
    """Say so if rounding errors exceed a rope. No score is larger than `peak`."""
    if y is None:  # A ready-made difference is never lost in its own rounding.
        return []
    if not is_narrower(rope, 2 * peak * max(x.rounding, y.rounding)):
        return []
    allowance = np.zeros(batch.shape)
    for side in x, y:
        errors = side.rounding if side.roundings is None else side.roundings
        sizes = np.abs(side.values, dtype=np.float64) * errors
        allowance += np.fmax.reduce(sizes, axis=-1, initial=0)
    ropes = np.broadcast_to(rope.values[..., 0], batch.shape)
    if not (blurred := (allowance > ropes) & (ropes > 0)).any():
        return []
    return [
        f"Rounding blurs the largest scores' differences by {allowance[blurred].flat[0]:.2g}"
        f"{batch.where(blurred)}, which is more than the rope of {ropes[blurred].flat[0]:g}. "
        "The answer is about the scores as they were stored. Store them as float64, subtract a "
        "common offset before you store them, or widen the rope."
    ]
