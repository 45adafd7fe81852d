"""The public pages. They are an application of their own, which has none of the staff routes."""
