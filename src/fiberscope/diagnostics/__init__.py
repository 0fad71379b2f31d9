"""Whether the chains can be trusted: convergence, attractors and mixing verdicts."""
