"""Jet files: making them, reading them, and pooling them into samples."""
