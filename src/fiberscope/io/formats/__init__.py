"""One module for each format. A table comes out as a `Grid`, and a graph as a `Network`."""
