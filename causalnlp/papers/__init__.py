"""Papers' tables, and our runs beside them."""
