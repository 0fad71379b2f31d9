"""Live plots. Each is built once, and then only its data change."""
