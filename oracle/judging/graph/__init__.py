"""What is particular to a graph: the causes of a wrong path, and what `explain` shows."""
