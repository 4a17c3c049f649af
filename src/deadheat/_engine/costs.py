"""The tuning of the engine: sizes of blocks, and rough seconds of work. No answer depends on it."""

from typing import NamedTuple

# Values handled at once.
NUMPY_VALUES = 2**16  # so that NumPy's temporaries stay in cache
COUNTED_VALUES = 2**17  # categories to count, and simulated draws
SORTED_VALUES = 2**18  # references of median trees, and a suite's folds
PLANNED_VALUES = 2**19  # observations to plan, and weights for a matrix product
BATCH_VALUES = 2**20  # scores that a workflow hands to one test
BATCH_ROWS, CHAIN_ROWS = 2048, 2  # its rows between two reports of progress
BLOCK_VALUES = 2**23  # a block of weights on NumPy: wide enough to hide Python, and 32 MB
SERIES_ROWS, SERIES_VALUES = 2048, 2**15  # so that a chunk's cases and edges stay in cache
SCREENED_VALUES = 2**17  # a block of columns to screen
DESIGN_VALUES = 2**21  # of a regression's terms, while they are dense
SPARSE_RATIO = 12  # with so many terms for each that a row touches, sparse products are faster
DASK_TASKS = 256  # a screen's chunks between two reports of progress
L1_BYTES = 2**15
SCRATCH_BYTES = 100e6  # for the blocks of all threads

# Seconds.
STEP_SECONDS = 0.02  # the aim for one kernel call, during which Ctrl-C has to wait
THREAD_SECONDS = 0.004  # the least work that repays starting a thread
GRACE_SECONDS = 0.2  # for the other threads to stop, after one has failed
LOAD_SECONDS = 0.6  # importing Numba and loading a cached kernel
COMPILE_SECONDS = 1.0  # the work that repays compiling a kernel, which later processes reuse
SERIES_SECONDS = 2e-3  # NumPy's calls for a batch's series
VALUE_SECONDS = 1e-8  # NumPy's few passes over a value
SUMMARY_SECONDS = 5e-10, 1e-8  # a value of a summary, on Numba and on NumPy
PLAN_SECONDS = 4e-8  # sorting and planning an observation
SCREEN_SECONDS = 2e-8  # sorting and testing a value of a screened column
INVERSION_SECONDS = 3e-9, 2e-7  # a term of a mean at one edge, on Numba and on NumPy
PYTHON_SECONDS = 2e-4  # the NumPy backend's calls for a row, or for an observation
CHAIN_SECONDS = 1.5e-7  # a sweep of the hierarchical sampler over one data set
BET_SECONDS = 3e-5  # the NumPy backend's calls for the bets on one rival

TASKS = 12  # for each thread, to even out their loads
TWIN_ROWS, TWIN_OBSERVATIONS = 64, 24  # so many rows, this short, often have equal plans
MERGE_RATIO = 64  # a row with this many observations for each sum it reads draws its own gammas
TIES_RATIO = 16  # a mean with this many observations for each distinct value does too


class Cost(NamedTuple):
    """Rough seconds a draw, for each observation: to make its weight, and to use it in one row."""

    weight: float
    row: float

    def seconds(self, rows: int, observations: int, draws: int) -> float:
        """Estimate the time of a job."""
        return draws * (observations + 8) * (self.weight + rows * self.row)

    def step(self, rows: int, observations: int, lanes: int) -> int:
        """Return the draws for one interruptible kernel call, in whole blocks of `lanes`."""
        return lanes * max(1, int(STEP_SECONDS / self.seconds(rows, observations, lanes)))


STAIRCASE_NUMBA, STAIRCASE_NUMPY = Cost(1e-9, 5e-11), Cost(1.5e-8, 1e-9)
KENDALL_NUMBA, KENDALL_NUMPY = Cost(1e-9, 1.5e-9), Cost(1.5e-8, 2e-8)
MEAN_NUMBA, MEAN_NUMPY = Cost(1e-9, 1e-10), Cost(1.5e-8, 2e-9)
# Seconds for each observation of a series, on Numba and on NumPy.
STAIRCASE_SERIES, KENDALL_SERIES = (2e-8, 3e-7), (4e-8, 3e-6)


def expected_draws(draws: int, stop_at: float | None) -> int:
    """Return the draws of an average row. A far tail takes many to be seen empty."""
    return draws if stop_at is None else min(draws, max(2000, int(14 / (1 - stop_at))))


def tree_seconds(resamples: int, reads: int, pooled: int, compiled: bool) -> float:
    """Estimate one row's null distances. `pooled` is 0, or the reference that is permuted."""
    if compiled:
        return resamples * (reads + 8) * (2e-8 if pooled else 3e-9)
    return 4e-5 * reads + resamples * (4e-5 + 1e-8 * pooled if pooled else 4e-8 * reads)
