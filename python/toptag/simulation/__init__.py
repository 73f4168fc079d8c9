"""Event simulation: a parton shower followed by Delphes."""
