"""`study`: from one card to every table and figure of the paper."""
