"""What is charged, adjusted and paid."""
