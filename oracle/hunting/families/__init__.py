"""Families of problems, each aimed at a kind of fault. `catalogue.py` says which a hunt has."""
