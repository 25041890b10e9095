"""The algorithm. `steps` and `formulas` define it in plain Python, and the rest reaches the same answers sooner."""
