"""The parts that pages are made of: settings, widgets, live text and layouts."""
