"""The layout of what the kernels of association write for a column."""

# The kinds of test.
CONSTANT, CORRELATION, CLASSES, GROUPS, TABLE = range(5)

KIND, SIZE, DF = range(3)
# For a score of ranks, at TREND and at BEND:
TREND, BEND = 3, 6
STATISTIC = 0  # chi-squared under independence, or smaller
RAW = 1  # the correlation, or the statistic before any correction
SPREAD = 2  # the variance of the effect, as a multiple of what normal data would give
# For a table:
G, MEAN, VARIANCE, LOG_CHANCE = range(3, 7)
VIEW = 9  # what the score at BEND looks for, or PLAIN if there is none
UNTIED = 10  # the variance of the column's ranks, as a share of what it would be without ties
FIELDS = 11

# What a test looks for. BETWEEN or WITHIN is added to the others.
PLAIN, U_SHAPE, NONZERO, MISSING, DETERMINED = range(5)
BETWEEN, WITHIN = 8, 16
ONE_SIDE = 0.75
"""With this share of the other values on one side of a majority's, a column is zero-inflated."""

# What is written of a class in a column, in the search for markers.
SEEN, LAST, TIED, DETECTED, TOTAL, WINS, OWN_SQUARES, REST_SQUARES = range(8)
CLASS_FIELDS = 8

BINS = 24
"""The most distinct scores that a saddle point tells apart."""
SMOOTH = 0.1
"""Ranks whose largest tie is at most this share are near uniform, so their sums have thin tails."""
