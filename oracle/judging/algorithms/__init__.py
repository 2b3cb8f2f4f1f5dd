"""The algorithms of `exact/`, behind one interface for a trellis and for a graph."""
