"""One module for each area of the console, each with a `router`."""
