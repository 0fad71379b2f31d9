"""The Null test page: pick statistics, run, download."""
