"""Lets `python -m fiberscope` stand for the `fiberscope` command."""

from fiberscope.cli import main

raise SystemExit(main())
