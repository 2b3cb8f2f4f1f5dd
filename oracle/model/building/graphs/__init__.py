"""Problems that are graphs. Each file but two lists the edges of one kind: `assembly.py` and `weights.py` serve all."""
