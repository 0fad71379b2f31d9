"""Where draws are kept, and the files that runs are saved in."""
