"""Counts, gradients and re-estimated tables as text and JSON."""
