-- The views as release 1 made them. A ledger that still has these is sound. Never change this file.

CREATE VIEW ms4_v1_position AS
SELECT (SELECT MIN(entry) FROM projection_positions
        WHERE name IN ('cases', 'postings', 'violations', 'deadlines', 'facts')) AS current_to,
       (SELECT MAX(notification_id) FROM stored_events) AS head;

CREATE VIEW ms4_v1_entries AS
SELECT notification_id AS entry, id, state AS line FROM stored_events;

CREATE VIEW ms4_v1_cases AS
SELECT case_id, town, status, opened, premises, respondent
FROM projection_cases WHERE since <= {now} AND until > {now};

CREATE VIEW ms4_v1_postings AS
SELECT case_id, town, date, account, kind, entry, number, violation,
       CAST(counts * times AS BIGINT) AS periods, CAST(cents * times AS BIGINT) AS amount_cents
FROM (
    SELECT p.case_id, p.town, d.day AS date, p.account, p.kind, p.entry, p.number, p.violation, p.counts, p.cents,
           {least}(p.times, ({least}(d.ends, {now}) - p.first) / p.step + 1)
           - CASE WHEN d.starts <= p.first THEN 0 ELSE (d.starts - 1 - p.first) / p.step + 1 END AS times
    FROM projection_postings p CROSS JOIN town_days d
    WHERE p.since <= {now} AND p.until > {now} AND p.first <= {now} AND d.town = p.town
      AND d.ends >= p.first AND d.ends < {least}(p.first + (p.times - 1) * p.step, {now}) + 90000000
      AND d.starts <= {least}(p.first + (p.times - 1) * p.step, {now})
) AS by_day WHERE times > 0;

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
        SELECT case_id, town, account, cents * {least}(times, ({now} - first) / step + 1) AS amount
        FROM projection_postings WHERE since <= {now} AND until > {now} AND first <= {now}
        UNION ALL SELECT case_id, town, 'fines', 0 FROM ms4_v1_cases
    ) AS amounts GROUP BY case_id, town
) AS sums;

CREATE VIEW ms4_v1_balances_as_of AS
SELECT d.day AS as_of, c.case_id, c.town,
       CAST(COALESCE((
           SELECT SUM(CASE WHEN p.account = 'paid' THEN -1 ELSE 1 END
                      * p.cents * {least}(p.times, (d.ends - p.first) / p.step + 1))
           FROM projection_postings p
           WHERE p.case_id = c.case_id AND p.since <= d.ends AND p.until > d.ends AND p.first <= d.ends
       ), 0) AS BIGINT) AS balance_cents
FROM projection_cases c CROSS JOIN town_days d
WHERE d.town = c.town AND c.since <= d.ends AND c.until > d.ends;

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

CREATE VIEW ms4_v1_deadlines AS
SELECT case_id, town, rule, subject, due, not_before,
       CASE WHEN {now} < moot_until THEN 'moot' WHEN outcome IS NOT NULL THEN outcome
            WHEN due_at IS NULL OR {now} <= due_at THEN 'open' ELSE expired END AS status,
       owed_by, law, basis, entry, due_at AS instant
FROM projection_deadlines WHERE since <= {now} AND until > {now};

CREATE VIEW ms4_v1_timeline AS
SELECT case_id, town, at, 'fact' AS kind, type AS what, 'recorded' AS status, CAST(NULL AS TEXT) AS law,
       CAST(NULL AS TEXT) AS subject, entry, instant
FROM projection_facts WHERE since <= {now}
UNION ALL
SELECT case_id, town, due, 'deadline', rule, status, law, subject, entry, instant
FROM ms4_v1_deadlines WHERE due IS NOT NULL;
