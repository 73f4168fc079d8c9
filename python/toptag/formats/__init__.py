"""The descriptions that jet files and taggers carry. Older ones are upgraded as they are read."""
