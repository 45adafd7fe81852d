-- The comment above each view is its entry in the reference. Instants are milliseconds since 1970.

-- A row for each view that a job can copy, with the cursor to keep for its next run. Read it before the data, in the
-- same transaction. `current_to` is the view's last entry, and `instant` is the database's time. Rows are replaced by
-- `key_column`, or all at once where that is null. Where `booked_from` is set, time alone will change no row that is
-- booked before that day. When `edition` changes, copy the whole view again.
CREATE VIEW ms4_v1_cursors AS
SELECT name, key_column, current_to, CAST({now} AS BIGINT) AS instant,
       CASE WHEN name IN ('ms4_v1_bookings', 'ms4_v1_journal') THEN (
           SELECT MIN(day) FROM town_days WHERE ends >= {now} AND starts <= {now}
       ) END AS booked_from, edition
FROM (
    SELECT 'ms4_v1_' || listed.column1 AS name, listed.column2 AS key_column, p.entry AS current_to,
           SUBSTR(v.signature, 1, 16) || ' ' || p.signature AS edition
    FROM (
        VALUES ('entries', 'entry'), ('daily_violations', NULL), ('cases', 'case_id'), ('places', 'case_id'),
               ('parties', 'case_id'), ('citations', 'case_id'), ('violations', 'case_id'), ('deadlines', 'case_id'),
               ('timeline', 'case_id'), ('postings', 'case_id'), ('balances', 'case_id'), ('balances_as_of', 'case_id'),
               ('aging', 'case_id'), ('standing', 'case_id'), ('receipts', 'case_id'), ('bookings', 'source'),
               ('journal', 'source'), ('deposits', 'source'), ('deposit_items', 'source'), ('reductions', 'source')
    ) AS listed CROSS JOIN projection_positions p CROSS JOIN projection_positions v
    WHERE p.name = 'postings' AND v.name = '(views)'
    UNION ALL
    SELECT 'ms4_v1_' || name, 'case_id', entry, signature FROM projection_positions
    WHERE SUBSTR(name, 1, 4) = 'own_' AND REPLACE(signature, ' _outdated:', '') <> signature
) AS copied;

-- What time alone may have changed, to follow with `WHERE instant > ?`: daily fines, late charges, deadlines, standing
-- and aging. Each `source` has one row, whose `instant` is no earlier than its last such change. `source` and `case_id`
-- are as in `ms4_v1_changes`.
CREATE VIEW ms4_v1_time_changes AS
SELECT CAST(MAX({least}(ends, {now})) AS BIGINT) AS instant, source,
       CASE WHEN SUBSTR(source, 1, 5) = 'case:' THEN SUBSTR(source, 6) END AS case_id
FROM (
    SELECT 'case:' || case_id AS source, starts, ends
    FROM (  -- the spans of time in which a case's rows may change
        SELECT case_id, since AS starts, since AS ends FROM projection_facts
        UNION ALL SELECT case_id, since, since FROM projection_reductions
        UNION ALL SELECT case_id, since, since FROM projection_postings
        UNION ALL SELECT case_id, until, until FROM projection_postings
        UNION ALL SELECT case_id, first, {least}(first + (times - 1) * step, until) FROM projection_postings
        UNION ALL SELECT case_id, moot_until, moot_until FROM projection_deadlines
        UNION ALL SELECT case_id, stayed_until, stayed_until FROM projection_deadlines
        UNION ALL SELECT case_id, due_at + 1, due_at + 1 FROM projection_deadlines WHERE outcome IS NULL
        UNION ALL SELECT case_id, due_at + 1, renewed_until FROM projection_deadlines WHERE renewed_until > 0
        UNION ALL SELECT case_id, first, first + (times - 1) * step FROM projection_standing
        UNION ALL SELECT case_id, established_at, established_at FROM projection_standing
        UNION ALL SELECT case_id, barred_at, barred_at FROM projection_standing
        UNION ALL  -- fines that are barred a day at a time
        SELECT case_id, barred_at, first + (times - 1) * step + (bar_months * 31 + bar_days + 2) * 86400000
        FROM projection_standing WHERE bar_months + bar_days > 0
        UNION ALL  -- an amount moves to the next age at a midnight, which a change of the clocks may shift
        SELECT case_id, earliest + (ages.column1 * 24 - 2) * CAST(3600000 AS BIGINT),
               latest + (ages.column1 * 24 + 26) * CAST(3600000 AS BIGINT)
        FROM (
            SELECT case_id, first AS earliest, first + (times - 1) * step AS latest FROM projection_postings
            WHERE until > {now} AND account IN ('fines', 'costs')
            UNION ALL SELECT case_id, instant, instant FROM projection_covered WHERE cents < 0
        ) AS charged CROSS JOIN (VALUES (30), (60), (90), (180), (365)) AS ages
        UNION ALL  -- the end of a town's calendar
        SELECT x.case_id, d.ends + 1, d.ends + 1
        FROM projection_extents x JOIN (SELECT town, MAX(ends) AS ends FROM town_days GROUP BY town) AS d ON d.town = x.town
    ) AS of_cases
    UNION ALL SELECT case_id, since, since FROM projection_tills
    UNION ALL SELECT case_id, since, since FROM projection_deposits
    UNION ALL SELECT case_id, since, since FROM projection_cash_reductions
) AS spans WHERE starts <= {now} GROUP BY source;
