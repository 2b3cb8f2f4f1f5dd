"""What programs print, taken apart in the same way whatever the question was."""
