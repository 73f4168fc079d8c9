"""What is fitted to a trained tagger's scores: its cuts, p-values, mistag chances and rates."""
