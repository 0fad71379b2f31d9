"""Network statistics, and their test against a null model."""
