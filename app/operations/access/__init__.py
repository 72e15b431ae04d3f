"""An access list as people edit it: its rows in words, staged edits, and saving them."""
