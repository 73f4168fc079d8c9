"""Jets from sources other than Delphes files."""
