-- The comment above each view is its entry in the reference. Instants are milliseconds since 1970.

-- Each case's payments, returns and refunds, as in `ms4 report receipts`, without the voided ones. Money that went back
-- is negative.
CREATE VIEW ms4_v1_receipts AS
SELECT SUBSTR(at, 1, 10) AS date, town, case_id, receipt, kind, number, cents AS amount_cents, taken_by, entry, instant
FROM projection_receipts WHERE since <= {now};

-- What each debtor has unpaid now, by the days since it was charged, as in `ms4 report aging-by-party`. A joint bill has
-- a row of its own, whose `party` is like 1,2.
CREATE VIEW ms4_v1_aging AS
SELECT case_id, town, party,
       CAST(SUM(CASE age WHEN -1 THEN unpaid WHEN 30 THEN -unpaid ELSE 0 END) AS BIGINT) AS days_0_30_cents,
       CAST(SUM(CASE age WHEN 30 THEN unpaid WHEN 60 THEN -unpaid ELSE 0 END) AS BIGINT) AS days_31_60_cents,
       CAST(SUM(CASE age WHEN 60 THEN unpaid WHEN 90 THEN -unpaid ELSE 0 END) AS BIGINT) AS days_61_90_cents,
       CAST(SUM(CASE age WHEN 90 THEN unpaid WHEN 180 THEN -unpaid ELSE 0 END) AS BIGINT) AS days_91_180_cents,
       CAST(SUM(CASE age WHEN 180 THEN unpaid WHEN 365 THEN -unpaid ELSE 0 END) AS BIGINT) AS days_181_365_cents,
       CAST(SUM(CASE age WHEN 365 THEN unpaid ELSE 0 END) AS BIGINT) AS over_365_cents,
       CAST({least}(0, MAX(balance)) AS BIGINT) AS credit_cents, CAST(MAX(balance) AS BIGINT) AS balance_cents
FROM (
    SELECT case_id, town, party, age, SUM(whole) AS balance,
           -{least}(0, -SUM({least}(0, whole) - {least}(0, -older))) AS unpaid  -- what is older, less any credit
    FROM (
        SELECT a.case_id, a.town, a.debtor AS party, e.age,
               SUM(CASE WHEN a.first > e.edge THEN 0
                   ELSE a.cents * {least}(a.times, (e.edge - a.first) / a.step + 1)
                        + (a.part * {least}(a.times, (e.edge - a.first) / a.step + 1) + a.carry) / 36500000
                   END) AS older,
               SUM(a.cents * {least}(a.times, ({now} - a.first) / a.step + 1)
                   + (a.part * {least}(a.times, ({now} - a.first) / a.step + 1) + a.carry) / 36500000) AS whole
        FROM (
            SELECT case_id, town, debtor, kind, entry, first, step, times, cents, part, carry FROM projection_postings
            WHERE since <= {now} AND until > {now} AND first <= {now} AND account IN ('fines', 'costs')
            UNION ALL
            SELECT case_id, town, debtor, kind, entry, CASE WHEN cents < 0 THEN instant ELSE 0 END, 1, 1, -cents, 0, 0
            FROM projection_covered WHERE since <= {now}
        ) AS a JOIN (
            SELECT today.town, age, CASE WHEN age < 0 THEN {now} ELSE COALESCE(MAX(d.ends), 0) END AS edge
            FROM town_days today CROSS JOIN (
                SELECT -1 AS age UNION ALL SELECT 30 UNION ALL SELECT 60 UNION ALL SELECT 90 UNION ALL SELECT 180
                UNION ALL SELECT 365
            ) AS ages LEFT JOIN town_days d
              ON d.town = today.town AND d.ends < today.starts - age * CAST(86400000 AS BIGINT) + 43200000
            WHERE today.starts <= {now} AND today.ends >= {now} GROUP BY today.town, age
        ) AS e ON e.town = a.town
        GROUP BY a.case_id, a.town, a.debtor, e.age, a.kind, CASE a.kind WHEN 'daily' THEN 0 ELSE a.entry END
    ) AS debts GROUP BY case_id, town, party, age
) AS accounts GROUP BY case_id, town, party HAVING MAX(balance) <> 0;

-- What each party to a case owes now, as in `ms4 report parties`. A joint bill is in the row of each who owes it, so
-- don't add the rows up.
CREATE VIEW ms4_v1_parties AS
SELECT case_id, town, party, name, role, respondent_id, address, fines_cents, adjustments_cents, costs_cents, paid_cents,
       fines_cents + adjustments_cents + costs_cents - paid_cents AS balance_cents, written_off_cents
FROM (
    SELECT case_id, town, party, name, role, respondent_id, address,
           CAST(SUM(CASE WHEN account = 'fines' THEN amount ELSE 0 END) AS BIGINT) AS fines_cents,
           CAST(SUM(CASE WHEN account = 'adjustments' THEN amount ELSE 0 END) AS BIGINT) AS adjustments_cents,
           CAST(SUM(CASE WHEN account = 'costs' THEN amount ELSE 0 END) AS BIGINT) AS costs_cents,
           CAST(SUM(CASE WHEN account = 'paid' THEN amount ELSE 0 END) AS BIGINT) AS paid_cents,
           CAST(SUM(CASE WHEN account = 'written_off' THEN amount ELSE 0 END) AS BIGINT) AS written_off_cents
    FROM (
        SELECT w.case_id, w.town, w.party, w.name, w.role, w.respondent_id, w.address, p.account,
               p.cents * {least}(p.times, ({now} - p.first) / p.step + 1)
               + (p.part * {least}(p.times, ({now} - p.first) / p.step + 1) + p.carry) / 36500000 AS amount
        FROM projection_parties w LEFT JOIN projection_postings p
          ON p.case_id = w.case_id AND p.since <= {now} AND p.until > {now} AND p.first <= {now}
         AND REPLACE(' ' || w.debtors || ' ', ' ' || p.debtor || ' ', '') <> ' ' || w.debtors || ' '
        WHERE w.since <= {now}
    ) AS amounts GROUP BY case_id, town, party, name, role, respondent_id, address
) AS sums;
