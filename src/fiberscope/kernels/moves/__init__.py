"""The moves, and the table of rules by which the line kernel chooses among them."""
