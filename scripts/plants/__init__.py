"""Cheats and honest changes to plant in real repositories, for plant_cheats.py."""
