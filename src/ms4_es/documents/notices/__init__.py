"""The notices that a town serves."""
