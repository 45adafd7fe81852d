"""Running a ledger: setting it up, checking that it is ready, and the jobs that the server does by itself."""
