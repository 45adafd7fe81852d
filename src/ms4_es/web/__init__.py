"""The web application and the JSON API. They parse, call the ledger, and render."""
