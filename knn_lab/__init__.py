"""KNN Lab."""
