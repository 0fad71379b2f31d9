"""From a `Grid` of words to a network. Each step decides from the evidence, or asks.

1. `trimming` finds the table among titles and footnotes.
2. `header` tells names from data, and `layout` an edge list from a matrix.
3. `edge_list` reads the one, with the columns that `ends` and `weights` choose; `matrix` reads the
   other, with those that `matrix_columns` chooses. Both leave out `totals`.

The evidence about one column is in `columns`.
"""
