"""What may leave the office. `redactor` holds the rule, and every outward document goes through it."""
