"""KNN Lab timed beside its peers. Run `python -m benchmarks`."""
