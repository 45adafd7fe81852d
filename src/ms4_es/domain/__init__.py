"""What can be recorded: events, money, times and the `Case` aggregate. Knows no rules, clocks or storage."""
