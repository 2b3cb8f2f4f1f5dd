"""Real libraries as decoders for oracle.hunt, in one module for each kind of model.

A decoder imports its library when it is first called. Each module lists its hunts in TARGETS.
"""
