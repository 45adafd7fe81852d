"""What goes out: pages, links, downloads, errors and advisories."""
