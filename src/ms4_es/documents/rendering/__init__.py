"""What a document says, and how it is set as a PDF or a page."""
