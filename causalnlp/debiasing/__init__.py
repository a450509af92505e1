"""`debias`: marking a shortcut in the rows, choosing a method for it, and saying what it did."""
