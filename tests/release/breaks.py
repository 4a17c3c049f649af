"""The pins that no longer hold, under the heading of CHANGELOG.md that tells users why.

A pin is a path of words, and `*` stands for any text.
"""

BREAKS = {
    "The independence test's p-value holds in sparse tables": ["a849bea independence pvalue *"],
    "One ranking stands behind `ranking` and `leaderboard`": [
        "* compare_* to_dict ranking *",
        "f2c856a metrics to_dict results * ranking *",
        "f2c856a compare* leaderboard * mean_rank",
        "f2c856a compare* leaderboard * rank_*",
        "f2c856a compare* leaderboard * place_*",
    ],
    "A gate passes, fails or is inconclusive": ["deadheat.CompareResult.not_worse * each False"],
    "A rope that exceeds most of the scores is refused": ["deadheat.compare* relative False"],
    "The independence test and Kendall's test have the better defaults": [
        "deadheat.independence_test * prior 'flat'",
        "deadheat.kendall_test * variant 'a'",
    ],
    "No ranking sets different items against each other, or rewards a failure": [
        "f2c856a compare_failures leaderboard *",
    ],
    "The leaderboard's mean allows for skewed scores": [
        "f2c856a compare* leaderboard * mean_upper"
    ],
    "The mean test is exact": ["f2c856a mean prior_bounds *", "f2c856a mean interval *"],
    "Screening holds on real designs": ["f2c856a conditional_test pvalue"],
    "Calibration holds for forecasters, clusters and classifiers": [
        "deadheat.calibrate * distance 'rank'"
    ],
    "An algorithm has one name": [
        "deadheat.Results.aliases",
        "deadheat.tables.Results.aliases",
        "read .aliases",
        "f2c856a read to_dict aliases",
    ],
}
