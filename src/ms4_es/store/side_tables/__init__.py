"""What is kept beside the log, outside its hashes, and can therefore be changed or erased."""
