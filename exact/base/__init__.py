"""What every other folder uses: array types, progress, and running a state machine."""
