"""Sums over all paths: the total weight, the posteriors of states and moves, and expected counts."""
