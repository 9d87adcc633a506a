"""The loans desk of a small library."""
