"""Runs on disk: the saved format, exports, streams and checkpoints. See docs/saving.md."""
