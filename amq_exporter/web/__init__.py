"""Routes, deadlines and shared reads."""
