"""Rating exports to ratings."""
