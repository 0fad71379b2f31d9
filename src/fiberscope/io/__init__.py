"""Files in, and the built-in examples."""
