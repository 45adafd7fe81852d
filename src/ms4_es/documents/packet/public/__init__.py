"""The copy of a packet that answers a records request."""
