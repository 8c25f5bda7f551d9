"""A truncated SVD of positive pointwise mutual information."""
