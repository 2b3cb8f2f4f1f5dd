"""A view for each kind of problem: how an answer maps to a path, and the nouns that reports use."""
