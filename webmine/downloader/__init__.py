"""Getting bytes: names to addresses, the guard on private addresses, and the connection."""
