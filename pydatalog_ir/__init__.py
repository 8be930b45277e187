"""Activity analysis for Enzyme's automatic differentiation."""
