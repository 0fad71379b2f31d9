"""The whole app, for `panel serve apps/fiberscope_app.py --address 127.0.0.1`."""

from fiberscope.ui.app.shell import app_page

app_page().servable(title="fiberscope")
