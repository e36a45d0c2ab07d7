"""The agent ablation: one scaffold and one model on real issues, with and without a system."""
