"""Measuring taggers on jets that they have not seen."""
