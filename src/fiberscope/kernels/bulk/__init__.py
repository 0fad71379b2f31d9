"""Moves made in bulk between the line kernel's steps, which do most of the mixing of a large table.

Each keeps the table on the fiber and its law as it is. They need no journal and no bridge, so they
cost a fraction of a substep, but they cannot reach every table.
"""
