"""The Python API. It wraps the plain values of the other folders."""
