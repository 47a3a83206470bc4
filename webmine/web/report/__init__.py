"""The site report: what is wrong with a site, and what shape it has."""
