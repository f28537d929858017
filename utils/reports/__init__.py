"""An evaluation's report as a table or a page."""
