"""From an appeal to a judgment."""
