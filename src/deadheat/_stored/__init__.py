"""Everything that opens what earlier releases stored: old pickles, and journals of version 1.

It may reach up into any layer, but only inside a function, and only for an old file.
"""
