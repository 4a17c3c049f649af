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
    "An algorithm has one name": [
        "deadheat.Results.aliases",
        "deadheat.tables.Results.aliases",
        "read .aliases",
        "f2c856a read to_dict aliases",
    ],
}
