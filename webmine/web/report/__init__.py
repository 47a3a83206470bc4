"""The site report: what is wrong with a site, and what shape it has."""

ROWS = 1000  # in any one list, unless the user asks for more
