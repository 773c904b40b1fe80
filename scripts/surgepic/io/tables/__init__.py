"""Text tables, however they are packed, encoded and laid out."""
