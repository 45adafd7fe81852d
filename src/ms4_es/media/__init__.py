"""Reads the images and PDFs that people attach, and makes copies without their metadata."""
