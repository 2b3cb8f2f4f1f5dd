"""What a hunt hands to a solver in one run, and the ways to make each kind simpler."""
