"""What warm-up decides: the starts, θ, the ladder and the lengths of the stages."""
