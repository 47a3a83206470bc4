"""What items are about: their titles, attributes and text."""
