"""The server, the shell around the pages, and the workspace that a tab's pages share."""
