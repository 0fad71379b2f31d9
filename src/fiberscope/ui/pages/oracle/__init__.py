"""The parts of the Oracle page, which the lessons on tiny fibers share."""
