"""What weighted, prescaled simulation gains over the unweighted samples of release 0.3.0."""
