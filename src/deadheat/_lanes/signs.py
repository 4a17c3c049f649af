"""The sign test's posterior, a Dirichlet on three counts. Each value is one row's, or an array."""

from typing import Any


def beta_below_half(a: Any, b: Any) -> Any:
    """Return the chance that a Beta(a, b) is below ½. Kernels call the same routine of SciPy."""
    from scipy.special import betainc

    return betainc(a, b, 0.5)


def outweighs(a: Any, b: Any) -> Any:
    """Return `P(Gamma(a) > Gamma(b))`, with a shape of 0 as the constant 0 and a tie split."""
    p = beta_below_half(1.0 * b + (b == 0), 1.0 * a + (a == 0))
    return p * ((a > 0) & (b > 0) & (a != b)) + 0.5 * (a == b) + ((a > 0) & (b == 0))


def shapes(wins: Any, ties: Any, losses: Any, strength: float, place: int) -> tuple[Any, Any, Any]:
    """Add the prior's weight to the count at its place."""
    return (
        wins + strength * (place > 0),
        ties + strength * (place == 0),
        losses + strength * (place < 0),
    )


def shift(wins: Any, ties: Any, losses: Any, has_rope: Any) -> tuple[Any, Any, Any]:
    """Return the probability that each side exceeds ½, and between them that neither does.

    With no rope the ties are shared evenly between the sides, where they cancel.
    """
    better = outweighs(wins, ties * has_rope + losses)
    worse = outweighs(losses, ties * has_rope + wins)
    rest = 1 - (better + worse)
    return better, abs(rest) * ((rest > 0) & has_rope), worse
