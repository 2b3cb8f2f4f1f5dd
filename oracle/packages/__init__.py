"""A whole contest problem from a layout: tests, answers, and programs in C++ that need nothing of ours."""
