"""Figures of merit, each with a statistical interval that respects the weights."""
