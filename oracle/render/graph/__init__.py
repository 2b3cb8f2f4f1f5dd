"""Paths through a graph, in the words of those who gave it, as text, JSON and SVG."""
