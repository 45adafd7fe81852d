-- The comment above each view is its entry in the reference. Instants are milliseconds since 1970.

-- Every posting up to now, as if no month were closed. `effective` is the day that it concerns, and `booked` the day on
-- which it became owed, or was reversed. Through any `booked` day, these add up to the balances of that day.
CREATE VIEW ms4_v1_bookings AS
SELECT source, case_id, town, booked, effective, entry, kind, party, violation, receipt, reversed,
       CASE WHEN kind IN ('applied', 'rest_refunded', 'rest_returned') THEN 'unapplied'
            WHEN kind = 'recovery' THEN 'recoveries' WHEN kind = 'card_fee' THEN 'card_fees' WHEN account = 'paid' THEN 'cash'
            WHEN account = 'written_off' THEN 'bad_debt' ELSE 'receivable' END AS debited,
       CASE WHEN kind = 'penalty' THEN 'penalties' WHEN kind IN ('interest', 'over_short') THEN kind
            WHEN kind = 'receipt' THEN 'unapplied' WHEN kind IN ('rest_refunded', 'rest_returned', 'card_fee') THEN 'cash'
            WHEN account IN ('paid', 'written_off') THEN 'receivable' ELSE account END AS credited,
       CAST(amount AS BIGINT) AS amount_cents
FROM (
    SELECT 'case:' || case_id AS source, case_id, town, CASE WHEN owed > day THEN owed ELSE day END AS booked,
           day AS effective, entry, kind, debtor AS party, violation, receipt, reversed, account,
           (1 - 2 * reversed) * (cents * (through - earlier) + (part * through + carry) / 36500000
                                 - (part * earlier + carry) / 36500000) AS amount
    FROM (
        SELECT p.case_id, p.town, p.account, p.entry, p.debtor, p.violation, p.cents, p.part, p.carry, c.receipt,
               CASE WHEN p.kind = 'payment' AND t.entry IS NOT NULL THEN 'applied' ELSE p.kind END AS kind,
               r.reversed, b.day AS owed, d.day,
               {least}(p.times, ({least}(d.ends, {now}, p.until - 1) - p.first) / p.step + 1) AS through,
               CASE WHEN d.starts <= p.first THEN 0 ELSE (d.starts - 1 - p.first) / p.step + 1 END AS earlier
        FROM projection_postings p
        LEFT JOIN projection_receipts c ON p.account = 'paid' AND c.case_id = p.case_id AND c.entry = p.entry
        LEFT JOIN projection_tills t ON t.case_id = 'receipt:' || c.town || ':' || c.receipt AND t.kind = 'receipt'
        CROSS JOIN (SELECT 0 AS reversed UNION ALL SELECT 1) AS r CROSS JOIN town_days b CROSS JOIN town_days d
        WHERE p.since < p.until AND p.first < p.until AND p.first <= {now}
          AND p.since + r.reversed * (p.until - p.since) <= {now}
          AND b.town = p.town AND b.starts <= p.since + r.reversed * (p.until - p.since)
          AND b.ends >= p.since + r.reversed * (p.until - p.since)
          AND b.ends < p.since + r.reversed * (p.until - p.since) + 90000000
          AND d.town = p.town AND d.ends >= p.first
          AND d.ends < {least}(p.first + (p.times - 1) * p.step, {now}) + 90000000
          AND d.starts <= {least}(p.first + (p.times - 1) * p.step, {now})
    ) AS by_day WHERE through > earlier
    UNION ALL
    SELECT t.case_id, NULL, t.town, t.day, t.day, t.entry,
           CASE WHEN t.kind = 'deposit' THEN 'over_short' ELSE t.kind END, NULL, NULL, t.receipt, 0, 'paid',
           t.cents - COALESCE(CASE t.kind
               WHEN 'rest_returned' THEN (
                   SELECT SUM(c.cents) FROM projection_receipts c
                   WHERE c.town = t.town AND c.receipt = t.receipt AND c.kind = 'payment')
               WHEN 'deposit' THEN (
                   SELECT SUM(taken.cents) FROM projection_tills held CROSS JOIN projection_tills taken
                   WHERE held.case_id = t.case_id AND held.entry = t.entry AND held.kind = 'deposited'
                     AND taken.case_id = 'receipt:' || t.town || ':' || held.receipt AND taken.kind = 'receipt')
           END, 0)
    FROM projection_tills t WHERE t.since <= {now} AND t.kind <> 'deposited'
) AS postings WHERE amount <> 0;

-- The journal up to now: the lines of `ms4 report journal`, with `prior_period` as 1 or 0. `source` names the case, the
-- receipt, the deposits or the closes that a line comes from.
CREATE VIEW ms4_v1_journal AS
SELECT CAST(entry AS TEXT) || ':' || kind || ':' || COALESCE(party || ':', '') || COALESCE(violation || ':', '')
       || effective || CASE WHEN mark <> '' THEN ':' || booked || ':' || mark
                            WHEN booked <> effective THEN ':' || booked ELSE '' END AS id,
       booked, effective, case_id, town, CASE side WHEN 1 THEN debited ELSE credited END AS account,
       CAST(CASE WHEN side * amount > 0 THEN side * amount ELSE 0 END AS BIGINT) AS debit_cents,
       CAST(CASE WHEN side * amount < 0 THEN -side * amount ELSE 0 END AS BIGINT) AS credit_cents,
       entry, CASE mark WHEN 'prior' THEN 1 ELSE 0 END AS prior_period,
       COALESCE(CASE side WHEN 1 THEN debited_code ELSE credited_code END, (
           SELECT k.value FROM projection_town_books k WHERE k.case_id = 'chart:' || postings.town AND k.kind = 'code'
             AND k.name = CASE side WHEN 1 THEN debited ELSE credited END
       ), CASE side WHEN 1 THEN debited ELSE credited END) AS code,
       kind, party, receipt, source
FROM (
    SELECT source, case_id, town, entry, kind, party, violation, receipt, debited, credited, debited_code, credited_code,
           mark, booked, effective, SUM(amount) OVER posting AS amount, ROW_NUMBER() OVER posting AS place
    FROM (
        SELECT b.source, b.case_id, b.town, b.entry, b.kind, b.party, b.violation, b.receipt, b.debited, b.credited,
               CAST(NULL AS TEXT) AS debited_code, CAST(NULL AS TEXT) AS credited_code,
               CASE WHEN b.booked < o.value THEN 'prior' WHEN b.reversed = 1 THEN 'reversed' ELSE '' END AS mark,
               CASE WHEN b.booked < o.value THEN o.value ELSE b.booked END AS booked, b.effective,
               b.amount_cents AS amount
        FROM ms4_v1_bookings b LEFT JOIN projection_town_books o ON o.case_id = 'closes:' || b.town
        UNION ALL
        SELECT COALESCE('case:' || c.own_case, 'receipt:' || c.town || ':' || c.receipt,
                        CASE c.debited WHEN 'provision' THEN c.case_id ELSE 'deposits:' || c.town END),
               c.own_case, c.town, c.entry, c.kind, c.party, c.violation, c.receipt, c.debited, c.credited,
               CASE held WHEN 1 THEN c.debited_code END, CASE held WHEN 1 THEN c.credited_code END,
               CASE held WHEN 1 THEN c.mark ELSE 'prior' END,
               CASE held WHEN 1 THEN COALESCE(c.booked, d.day) ELSE o.value END, d.day, held * c.cents
        FROM projection_closed_lines c CROSS JOIN projection_town_books o CROSS JOIN town_days d
        CROSS JOIN (SELECT 1 AS held UNION ALL SELECT -1) AS both_ways
        WHERE o.case_id = c.case_id AND d.town = c.town AND d.day >= c.first_day AND d.day <= c.last_day
          AND (held = 1 OR c.debited <> 'provision')
    ) AS amounts
    WINDOW posting AS (  -- SQLite passes a filter on `source` or `case_id` through a window, and not through GROUP BY
        PARTITION BY source, case_id, town, entry, kind, party, violation, receipt, debited, credited, debited_code,
                     mark, booked, effective)
) AS postings CROSS JOIN (SELECT 1 AS side UNION ALL SELECT -1) AS sides WHERE place = 1 AND amount <> 0;

-- What each entry may have changed, to follow with `WHERE entry > ?`. `source` is as in `ms4_v1_journal`, and `case_id`
-- is set where it is a case. What changes with no entry is in `ms4_v1_time_changes`.
CREATE VIEW ms4_v1_changes AS
SELECT entry, source, CASE WHEN SUBSTR(source, 1, 5) = 'case:' THEN SUBSTR(source, 6) END AS case_id
FROM (
    SELECT notification_id AS entry, originator_id AS source FROM stored_events
    WHERE SUBSTR(originator_id, 1, 5) IN ('case:', 'recei', 'depos', 'close')
    UNION ALL
    SELECT k.entry, 'case:' || x.case_id FROM projection_town_books k CROSS JOIN projection_extents x
    WHERE x.town = k.town AND (k.kind = 'rules' OR k.kind = 'closure' AND x.opened <= k.value
                               AND k.day_number <= x.counted_to)
    UNION ALL
    SELECT k.entry, s.originator_id FROM projection_town_books k CROSS JOIN stored_events s
    WHERE k.kind = 'chart' AND s.originator_version = 1 AND SUBSTR(s.originator_id, 1, 5) IN ('case:', 'recei', 'depos')
    UNION ALL
    SELECT s.notification_id, 'case:' || c.case_id FROM projection_receipts c CROSS JOIN stored_events s
    WHERE s.originator_id = 'receipt:' || c.town || ':' || c.receipt
    UNION ALL
    SELECT s.notification_id, t.case_id FROM projection_tills t CROSS JOIN stored_events s
    WHERE t.kind = 'deposited' AND s.originator_id = 'receipt:' || t.town || ':' || t.receipt
    UNION ALL
    SELECT s.notification_id, t.case_id FROM stored_events s CROSS JOIN projection_tills t
    WHERE s.topic = 'EntryVoided.1' AND t.kind = 'rest_returned' AND t.entry < s.notification_id
) AS changed;

-- Each deposit that was not voided. `amount_cents` reached the bank, after any card processor's `fee_cents`.
CREATE VIEW ms4_v1_deposits AS
SELECT town, deposit, day AS date, cents AS amount_cents, fee AS fee_cents, discrepancy, made_by, entry,
       case_id AS source
FROM projection_deposits WHERE since <= {now} AND cents IS NOT NULL;

-- What each deposit holds, as its slip names it: a `receipt` by its number, or a case's payment by the number of the
-- entry that recorded it. `entry` is the deposit's.
CREATE VIEW ms4_v1_deposit_items AS
SELECT town, deposit, receipt, payment AS payment_entry, entry, case_id AS source
FROM projection_deposits WHERE since <= {now} AND cents IS NULL;

-- The rows of `ms4 report reductions`, with `authenticated` and `routine` as 1 or 0. `case_id` is null for cash that no
-- case holds, and `source` is as in `ms4_v1_journal`.
CREATE VIEW ms4_v1_reductions AS
SELECT entry, case_id, town, type, cents AS amount_cents, at, recorded_at, operator, approver, authenticated, routine,
       delay_days, undid, in_a_year AS in_a_year_cents, CAST(SUBSTR(at, 1, 10) AS {date}) AS at_date,
       'case:' || case_id AS source
FROM projection_reductions WHERE since <= {now}
UNION ALL
SELECT entry, NULL, town, type, cents, at, recorded_at, operator, approver, authenticated, routine,
       delay_days, undid, in_a_year, CAST(SUBSTR(at, 1, 10) AS {date}), case_id
FROM projection_cash_reductions WHERE since <= {now};
