"""Exit statuses, as diff(1) has them. Python's own 1 for a crash would mean "rejected", so it never gets through."""

WELL = 0
REJECTED = 1
TROUBLE = 2

TESTLIB = {"accepted": 0, "wrong-answer": 1, "presentation-error": 2, "fail": 3}
KATTIS_ACCEPTED = 42
KATTIS_REJECTED = 43
