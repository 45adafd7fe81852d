-- The comment above each view is its entry in the reference. Instants are milliseconds since 1970.

-- The standing of what each debtor has unpaid now, as in `ms4 report standing`. A joint bill has a row of its own, whose
-- `party` is like 1,2. `next_barred_on` is the first day on which more is barred, if nothing is done.
CREATE VIEW ms4_v1_standing AS
SELECT case_id, town, party,
       CAST(SUM(CASE standing WHEN 'claimed' THEN unpaid - barred ELSE 0 END) AS BIGINT) AS claimed_cents,
       CAST(SUM(CASE standing WHEN 'contested' THEN unpaid - barred ELSE 0 END) AS BIGINT) AS contested_cents,
       CAST(SUM(CASE standing WHEN 'established' THEN unpaid - barred ELSE 0 END) AS BIGINT) AS established_cents,
       CAST(SUM(CASE standing WHEN 'secured' THEN unpaid - barred ELSE 0 END) AS BIGINT) AS secured_cents,
       CAST(SUM(barred) AS BIGINT) AS barred_cents, CAST(SUM(unpaid) AS BIGINT) AS unpaid_cents,
       CAST(MIN(next_day) AS {date}) AS next_barred_on,
       CAST(SUM(CASE WHEN next_day = soonest THEN next_amount ELSE 0 END) AS BIGINT) AS next_barred_cents
FROM (
    SELECT case_id, town, party, standing, unpaid, barred, next_day,
           MIN(next_day) OVER (PARTITION BY case_id, party) AS soonest,
           CASE WHEN next_starts IS NULL THEN unpaid ELSE cents * ({least}(charged, (
               -- A shorter month bars the rest of this month's fines on one day.
               CASE WHEN bar_months > 0 AND SUBSTR(next_day, 9) = '01' THEN (
                   SELECT d.ends FROM town_days d WHERE d.town = coming.town AND d.day <= SUBSTR(fine_day, 1, 8) || '31'
                   ORDER BY d.day DESC LIMIT 1
               ) ELSE fine_ends END - first) / step + 1) - gone) END AS next_amount
    FROM (
        SELECT p.*, f.day AS fine_day, f.starts AS next_starts, f.ends AS fine_ends,
               CASE WHEN p.gone = p.charged OR p.unpaid = 0 THEN NULL
                    WHEN p.bar_months > 0 THEN (
                        SELECT MIN(d.day) FROM town_days d WHERE d.town = p.town AND d.day >
                            CAST((CAST(SUBSTR(f.day, 1, 4) AS BIGINT) * 12 + CAST(SUBSTR(f.day, 6, 2) AS BIGINT) - 1
                                  + p.bar_months) / 12 AS TEXT) || '-'
                            || SUBSTR(CAST(100 + CAST(SUBSTR(f.day, 6, 2) AS BIGINT) + p.bar_months
                                           - (CAST(SUBSTR(f.day, 6, 2) AS BIGINT) - 1 + p.bar_months) / 12 * 12 AS TEXT), 2)
                            || SUBSTR(f.day, 8))
                    WHEN p.bar_days > 0 THEN (
                        SELECT d.day FROM town_days d
                        WHERE d.town = p.town AND d.ends > f.ends + p.bar_days * 86400000 + 43200000
                        ORDER BY d.ends LIMIT 1)
                    ELSE p.barred_on END AS next_day
        FROM (
            SELECT counted.*, cents * charged + (part * charged + carry) / 36500000 AS unpaid,
                   cents * gone + (part * gone + carry) / 36500000 AS barred
            FROM (
                SELECT edged.*, CASE WHEN edge < first THEN 0 ELSE {least}(charged, (edge - first) / step + 1) END AS gone
                FROM (
                    SELECT s.case_id, s.town, s.debtor AS party, s.first, s.step, s.cents, s.part, s.carry, s.barred_on,
                           s.bar_months, s.bar_days, {least}(s.times, ({now} - s.first) / s.step + 1) AS charged,
                           CASE WHEN {now} >= s.established_at THEN 'established' ELSE s.standing END AS standing,
                           -- The last instant whose amount is barred.
                           CASE WHEN {now} < s.barred_at THEN 0
                                WHEN s.bar_months > 0 THEN (
                                    SELECT d.ends FROM town_days d WHERE d.town = s.town AND d.day <
                                        CAST((today.months - s.bar_months) / 12 AS TEXT) || '-'
                                        || SUBSTR(CAST(101 + today.months - s.bar_months
                                                       - (today.months - s.bar_months) / 12 * 12 AS TEXT), 2)
                                        || SUBSTR(today.day, 8)
                                    ORDER BY d.day DESC LIMIT 1)
                                WHEN s.bar_days > 0 THEN (
                                    SELECT MAX(d.ends) FROM town_days d
                                    WHERE d.town = s.town AND d.ends < today.starts - s.bar_days * 86400000 + 43200000)
                                ELSE {now} END AS edge
                    FROM projection_standing s JOIN (
                        SELECT town, day, starts,
                               CAST(SUBSTR(day, 1, 4) AS BIGINT) * 12 + CAST(SUBSTR(day, 6, 2) AS BIGINT) - 1 AS months
                        FROM town_days WHERE starts <= {now} AND ends >= {now} AND ends < {now} + 90000000
                    ) AS today ON today.town = s.town
                    WHERE s.since <= {now} AND s.first <= {now}
                ) AS edged
            ) AS counted
        ) AS p LEFT JOIN town_days f  -- the day of the oldest fine that is not yet barred
          ON p.bar_months + p.bar_days > 0 AND f.town = p.town AND f.ends >= p.first + p.gone * p.step
         AND f.ends < p.first + p.gone * p.step + 90000000 AND f.starts <= p.first + p.gone * p.step
    ) AS coming
) AS portions GROUP BY case_id, town, party HAVING SUM(unpaid) > 0;
