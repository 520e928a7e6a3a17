"""The manual: its generated tables, its examples and its length."""
