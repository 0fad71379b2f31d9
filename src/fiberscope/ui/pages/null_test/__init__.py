"""The Null test page: upload, check the reading, pick statistics, run, download."""

from fiberscope.ui.pages.null_test.view import NullTestView

__all__ = ["NullTestView"]
