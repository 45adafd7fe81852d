"""Files in: tables, JSON and other systems' exports become submissions."""
