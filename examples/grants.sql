-- Run this as the role that ran `ms4 init`, once the roles ms4_writer and ms4_reporter exist. After an upgrade, run
-- `ms4 repair` as that role and then this again, since a release may add tables and views. Do the same after
-- installing a plug-in or changing its columns: the loop below finds its table and its view by their names.

-- A writer appends to the log, and can never update or delete it.
GRANT SELECT ON ledger_format TO ms4_writer;
GRANT SELECT, INSERT ON stored_events, attachments, confidential TO ms4_writer;

-- To let it purge a file or a name as well. ms4_destroy deletes only what an entry records as purged, and ms4_scrub
-- rewrites a table to clear its free space.
GRANT EXECUTE ON FUNCTION ms4_destroy, ms4_scrub TO ms4_writer;

-- To let a reporting role run `ms4 show` and `ms4 report`. It sees no attachments, complainants or accounts.
GRANT SELECT ON ledger_format, stored_events TO ms4_reporter;

DO $$
DECLARE relation name; remark text;
BEGIN
    FOR relation, remark IN
        SELECT relname, obj_description(oid, 'pg_class') FROM pg_class
        WHERE relnamespace = quote_ident(current_schema())::regnamespace AND relkind IN ('r', 'v')
    LOOP
        IF remark = 'ms4 side table' THEN
            -- Accounts, the files of waiting proposals, and the like.
            EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO ms4_writer', relation);
        ELSIF starts_with(relation, 'projection_') OR relation = 'town_days' THEN
            -- The writer keeps the projections current. They are disposable, and `ms4 audit` checks them.
            EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %I TO ms4_writer', relation);
            EXECUTE format('GRANT SELECT ON %I TO ms4_reporter', relation);
        ELSIF starts_with(relation, 'ms4_v1_') THEN
            -- For SQL alone, a reporting role needs only the views.
            EXECUTE format('GRANT SELECT ON %I TO ms4_reporter', relation);
        END IF;
    END LOOP;
END $$;
