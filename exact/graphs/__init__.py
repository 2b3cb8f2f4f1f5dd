"""Any acyclic graph of numbered edges: its best paths and its sums. docs/graphs-proof.md has the proofs."""
