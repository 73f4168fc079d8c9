"""Speed of toptag beside the usual ways of doing the same work."""
