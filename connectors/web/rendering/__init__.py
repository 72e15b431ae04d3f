"""Pages that scripts draw, read through Chromium. Only `renderer` and below load Playwright."""
