"""What comes in: who is asking, whether they may, and what they sent."""
