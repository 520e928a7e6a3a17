"""The broker plugin, held against what real clients count."""
