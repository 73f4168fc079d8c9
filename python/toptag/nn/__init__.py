"""The networks, in Torch. Nothing else in toptag imports Torch."""
