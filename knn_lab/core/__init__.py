"""The algorithm on arrays. Start reading at `steps`."""
