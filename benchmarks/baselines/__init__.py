"""The usual ways. The tests use them as independent references too."""
