"""Which known faults could have given a failed path. These are hints, found in floats; no verdict rests on them.

`diagnosis.py` tries the faults of `judging/faults/catalogue.py`.
"""
