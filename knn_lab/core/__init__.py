"""The algorithm on arrays, with NumPy and SciPy alone. Start reading at `steps`."""
