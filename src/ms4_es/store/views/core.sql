-- The comment above each view is its entry in the reference. Instants are milliseconds since 1970.

-- One row: the entry that the views are current to, and the last entry in the log.
CREATE VIEW ms4_v1_position AS
SELECT (SELECT MIN(entry) FROM projection_positions
        WHERE name IN ('cases', 'postings', 'violations', 'deadlines', 'facts')) AS current_to,
       (SELECT MAX(notification_id) FROM stored_events) AS head;

-- The log, to follow with `WHERE entry > ?`. `line` is the entry's exact bytes: one JSON object.
CREATE VIEW ms4_v1_entries AS
SELECT notification_id AS entry, id, state AS line FROM stored_events;

-- Each case as it stands now.
CREATE VIEW ms4_v1_cases AS
SELECT case_id, town, status, opened, premises, respondent
FROM projection_cases WHERE since <= {now} AND until > {now};

-- Where each case that was located is, in decimal degrees of WGS 84. Other cases have no row.
CREATE VIEW ms4_v1_places AS
SELECT case_id, town, outfall, receiving_water, CAST(latitude AS DOUBLE PRECISION) AS latitude,
       CAST(longitude AS DOUBLE PRECISION) AS longitude
FROM projection_places WHERE since <= {now};

-- Everything that makes up the balances now, a row for each amount and day. `account` is fines, adjustments, costs or
-- paid. For daily fines, `date` is the day charged for, and `periods` counts the periods that ended on it.
-- `booked` is the day on which it became owed: later than `date` for the days before a citation.
CREATE VIEW ms4_v1_postings AS
SELECT case_id, town, date, account, kind, entry, number, violation,
       CAST(counts * (through - earlier) AS BIGINT) AS periods,
       CAST(cents * (through - earlier) + (part * through + carry) / 36500000 - (part * earlier + carry) / 36500000
            AS BIGINT) AS amount_cents,
       CASE WHEN since <= ends THEN date ELSE (
           SELECT MIN(b.day) FROM town_days b WHERE b.town = by_day.town AND b.ends >= since AND b.ends < since + 90000000
       ) END AS booked
FROM (
    SELECT p.case_id, p.town, d.day AS date, p.account, p.kind, p.entry, p.number, p.violation, p.counts, p.cents,
           p.since, d.ends, p.part, p.carry,
           {least}(p.times, ({least}(d.ends, {now}) - p.first) / p.step + 1) AS through,
           CASE WHEN d.starts <= p.first THEN 0 ELSE (d.starts - 1 - p.first) / p.step + 1 END AS earlier
    FROM projection_postings p CROSS JOIN town_days d
    WHERE p.since <= {now} AND p.until > {now} AND p.first <= {now} AND p.account <> 'written_off' AND d.town = p.town
      AND d.ends >= p.first AND d.ends < {least}(p.first + (p.times - 1) * p.step, {now}) + 90000000
      AND d.starts <= {least}(p.first + (p.times - 1) * p.step, {now})
) AS by_day WHERE through > earlier;

-- Each case's money now. Daily fines keep running in it without any update.
CREATE VIEW ms4_v1_balances AS
SELECT case_id, town, fines_cents, adjustments_cents, costs_cents, paid_cents,
       fines_cents + adjustments_cents + costs_cents - paid_cents AS balance_cents
FROM (
    SELECT case_id, town,
           CAST(SUM(CASE WHEN account = 'fines' THEN amount ELSE 0 END) AS BIGINT) AS fines_cents,
           CAST(SUM(CASE WHEN account = 'adjustments' THEN amount ELSE 0 END) AS BIGINT) AS adjustments_cents,
           CAST(SUM(CASE WHEN account = 'costs' THEN amount ELSE 0 END) AS BIGINT) AS costs_cents,
           CAST(SUM(CASE WHEN account = 'paid' THEN amount ELSE 0 END) AS BIGINT) AS paid_cents
    FROM (
        SELECT case_id, town, account, cents * {least}(times, ({now} - first) / step + 1)
               + (part * {least}(times, ({now} - first) / step + 1) + carry) / 36500000 AS amount
        FROM projection_postings WHERE since <= {now} AND until > {now} AND first <= {now}
        UNION ALL SELECT case_id, town, 'fines', 0 FROM ms4_v1_cases
    ) AS amounts GROUP BY case_id, town
) AS sums;

-- Each case's balance at the end of any day in its town's calendar. Always ask for one: `WHERE as_of = '2026-06-30'`.
CREATE VIEW ms4_v1_balances_as_of AS
SELECT d.day AS as_of, c.case_id, c.town,
       CAST(COALESCE((
           SELECT SUM(CASE p.account WHEN 'paid' THEN -1 WHEN 'written_off' THEN 0 ELSE 1 END
                      * (p.cents * {least}(p.times, (d.ends - p.first) / p.step + 1)
                         + (p.part * {least}(p.times, (d.ends - p.first) / p.step + 1) + p.carry) / 36500000))
           FROM projection_postings p
           WHERE p.case_id = c.case_id AND p.since <= d.ends AND p.until > d.ends AND p.first <= d.ends
       ), 0) AS BIGINT) AS balance_cents
FROM projection_cases c CROSS JOIN town_days d
WHERE d.town = c.town AND c.since <= d.ends + 0 AND c.until > d.ends + 0;  -- so that SQLite goes by the index on `day`

-- The daily violation counts up to now. Days on which every count is zero have no row.
CREATE VIEW ms4_v1_daily_violations AS
SELECT date, town, CAST(SUM(open) AS BIGINT) AS open, CAST(SUM(cited) AS BIGINT) AS cited,
       CAST(SUM(continuing) AS BIGINT) AS continuing, CAST(SUM(fines_cents) AS BIGINT) AS fines_cents
FROM (
    SELECT date, town, 0 AS open, 0 AS cited, periods AS continuing, amount_cents AS fines_cents
    FROM ms4_v1_postings WHERE account = 'fines'
    UNION ALL
    SELECT cited, town, 0, 1, 0, 0 FROM projection_violations
    WHERE since <= {now} AND until > {now} AND cited IS NOT NULL
    UNION ALL
    SELECT d.day, v.town, 1, 0, 0, 0 FROM projection_violations v CROSS JOIN town_days d
    WHERE v.since <= {now} AND v.until > {now} AND d.town = v.town AND d.starts <= {now} AND d.day >= v.first_open
      AND d.day <= COALESCE(v.last_open, '9999')
) AS counts GROUP BY date, town;

-- Every deadline, with its status now. `due` is a date, or a time with its offset, and is null while it has no date.
-- `due_date` is its day in the town, and `due_utc` its last second. On PostgreSQL they are a DATE and a TIMESTAMP.
CREATE VIEW ms4_v1_deadlines AS
SELECT case_id, town, rule, subject, due, not_before,
       CASE WHEN {now} < moot_until THEN 'moot' WHEN {now} < stayed_until THEN 'stayed'
            WHEN outcome IS NOT NULL THEN outcome
            WHEN due_at IS NULL OR {now} <= due_at THEN 'open' ELSE expired END AS status,
       owed_by, law, basis, entry, due_at AS instant,
       CAST(SUBSTR(due, 1, 10) AS {date}) AS due_date, {utc} AS due_utc
FROM (
    SELECT case_id, town, rule, subject, due, not_before, moot_until, stayed_until, outcome, due_at, expired, owed_by, law,
           basis, entry
    FROM projection_deadlines WHERE since <= {now} AND until > {now}
    UNION ALL  -- while fines are being barred a day at a time, the notice that would save the rest is due today
    SELECT p.case_id, p.town, rule, subject, d.day, not_before, 0, 0, outcome, d.ends, expired, owed_by, law, basis, entry
    FROM projection_deadlines p CROSS JOIN town_days d
    WHERE p.renewed_until > {now} AND p.due_at < {now} AND p.since <= {now} AND p.moot_until <= {now}
      AND d.town = p.town AND d.ends >= {now} AND d.ends < {now} + 90000000 AND d.starts <= {now}
) AS dated;

-- The facts that count and the dated deadlines. Order a case by `instant`. For a fact's fields, join
-- `ms4_v1_entries` on `entry`. A deadline's `entry` is the one that set it off.
CREATE VIEW ms4_v1_timeline AS
SELECT case_id, town, at, 'fact' AS kind, type AS what, 'recorded' AS status, CAST(NULL AS TEXT) AS law,
       CAST(NULL AS TEXT) AS subject, entry, instant, CAST(SUBSTR(at, 1, 10) AS {date}) AS at_date
FROM projection_facts WHERE since <= {now}
UNION ALL
SELECT case_id, town, due, 'deadline', rule, status, law, subject, entry, instant, due_date
FROM ms4_v1_deadlines WHERE due IS NOT NULL;
