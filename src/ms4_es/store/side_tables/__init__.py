"""Tables beside the log. They are outside its hashes, so their rows can be changed or erased."""
