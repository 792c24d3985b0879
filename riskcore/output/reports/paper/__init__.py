"""A study as a manuscript: the one content of the Word file, the HTML report and the figures for print."""
