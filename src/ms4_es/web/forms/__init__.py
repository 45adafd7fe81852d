"""The forms that record facts."""
