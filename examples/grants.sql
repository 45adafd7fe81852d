-- Run this as the role that ran `ms4 init`, once the roles ms4_writer and ms4_reporter exist. After an upgrade, run
-- `ms4 project` as that role and then this again, since a release may add tables and views.

-- A writer appends to the log, and can never update or delete it.
GRANT SELECT ON ledger_format TO ms4_writer;
GRANT SELECT, INSERT ON stored_events, attachments, confidential TO ms4_writer;

-- To let it purge a file or a name as well. The function destroys only what an entry records as purged.
GRANT EXECUTE ON FUNCTION ms4_destroy TO ms4_writer;

-- To let a reporting role run `ms4 show` and `ms4 report`. It sees no attachments, complainants or accounts.
GRANT SELECT ON ledger_format, stored_events TO ms4_reporter;

DO $$
DECLARE each name;
BEGIN
    FOR each IN SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'v')
    LOOP
        IF starts_with(each, 'projection_') OR each = 'town_days' THEN
            -- The writer keeps the projections current. They are disposable, and `ms4 audit` checks them.
            EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO ms4_writer', each);
            EXECUTE format('GRANT SELECT ON %I TO ms4_reporter', each);
        ELSIF starts_with(each, 'ms4_v1_') THEN
            -- For SQL alone, a reporting role needs only the views.
            EXECUTE format('GRANT SELECT ON %I TO ms4_reporter', each);
        END IF;
    END LOOP;
END $$;
