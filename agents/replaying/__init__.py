"""Takes today's rules over what past runs stored. It fetches, sends and stores nothing."""
