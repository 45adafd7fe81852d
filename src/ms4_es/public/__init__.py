"""What a party or a resident sees and sends, and how staff answer it."""
