-- Run this as the role that ran `ms4 init`, once the roles ms4_writer and ms4_reporter exist.

-- A writer appends to the log, and can never update or delete it.
GRANT SELECT ON ledger_format TO ms4_writer;
GRANT SELECT, INSERT ON stored_events, attachments, confidential TO ms4_writer;

-- To let it purge a file or a name as well. The function destroys only what an entry records as purged.
GRANT EXECUTE ON FUNCTION ms4_destroy TO ms4_writer;

-- It also keeps the projections current. They are disposable, and `ms4 audit` checks them.
GRANT SELECT, INSERT, UPDATE, DELETE ON
    projection_positions, projection_cases, projection_postings, projection_violations, projection_deadlines,
    projection_facts, projection_covered, projection_receipts, projection_extents, projection_parties, town_days,
    projection_dues, projection_tills, projection_closed_lines, projection_town_books, projection_places, projection_citations
TO ms4_writer;

-- A reporting role reads the views. It sees no attachments, complainants or accounts.
GRANT SELECT ON
    ms4_v1_position, ms4_v1_entries, ms4_v1_cases, ms4_v1_postings, ms4_v1_balances, ms4_v1_balances_as_of,
    ms4_v1_daily_violations, ms4_v1_deadlines, ms4_v1_timeline, ms4_v1_bookings, ms4_v1_journal, ms4_v1_changes,
    ms4_v1_receipts, ms4_v1_aging,
    ms4_v1_citations, ms4_v1_violations
TO ms4_reporter;

-- To let it run `ms4 show` and `ms4 report` as well:
GRANT SELECT ON
    ledger_format, stored_events, projection_positions, projection_cases, projection_postings, projection_violations,
    projection_deadlines, projection_facts, projection_covered, projection_receipts, projection_extents, projection_parties,
    projection_dues, projection_tills, projection_closed_lines, projection_town_books, projection_places, projection_citations
TO ms4_reporter;
