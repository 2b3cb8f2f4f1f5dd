"""Verdicts on other solvers' answers."""
