"""A worked solution, as a teacher would write it out."""
