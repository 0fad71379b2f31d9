"""Short lessons. `frame.Lesson` says how to write one; `pages.LESSONS` gives their order."""
