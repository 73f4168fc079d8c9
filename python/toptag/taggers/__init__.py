"""Taggers: the variants, the folder that stores one, and scoring with it."""
