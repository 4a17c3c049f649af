"""The pins that no longer hold, under the heading of CHANGELOG.md that tells users why.

A pin is a path of words, and `*` stands for any text.
"""

BREAKS = {
    "The independence test's p-value holds in sparse tables": ["a849bea independence pvalue *"],
}
