-- Each citation, with what it has charged up to now. `officer` is who issued it, else who entered it, unless it was
-- imported. `adjustments_cents` is its share of decisions, waivers and withdrawals.
CREATE VIEW ms4_v1_citations AS
SELECT case_id, town, number, SUBSTR(at, 1, 10) AS date, at, party, respondent, officer, violations, category, offence,
       method, withdrawn, fine_cents, daily_fines_cents, costs_cents, adjusted AS adjustments_cents,
       CAST(fine_cents + daily_fines_cents + costs_cents + adjusted AS BIGINT) AS net_cents, entry
FROM (
    SELECT c.case_id, c.town, c.number, c.at, c.party, c.respondent, c.officer, c.violations, c.category, c.offence,
           c.method, c.withdrawn, c.adjusted, c.entry,
           CAST(SUM(CASE WHEN p.kind = 'citation' THEN p.cents ELSE 0 END) AS BIGINT) AS fine_cents,
           CAST(SUM(CASE WHEN p.kind = 'daily' THEN p.cents * {least}(p.times, ({now} - p.first) / p.step + 1)
                    ELSE 0 END) AS BIGINT) AS daily_fines_cents,
           CAST(SUM(CASE WHEN p.kind = 'cost' THEN p.cents ELSE 0 END) AS BIGINT) AS costs_cents
    FROM projection_citations c LEFT JOIN projection_postings p
      ON p.case_id = c.case_id AND p.entry = c.entry AND p.since <= {now} AND p.until > {now} AND p.first <= {now}
    WHERE c.since <= {now} AND c.until > {now}
    GROUP BY c.case_id, c.town, c.number, c.at, c.party, c.respondent, c.officer, c.violations, c.category, c.offence,
             c.method, c.withdrawn, c.adjusted, c.entry
) AS charged;

-- Each violation, with the fines charged for it up to now, before any adjustment. `category` is what was discharged,
-- or the section broken.
CREATE VIEW ms4_v1_violations AS
SELECT v.case_id, v.town, v.violation, v.observed, v.category, v.title, v.officer, v.status, v.cited, v.corrected,
       CAST(SUM(CASE WHEN p.kind = 'daily' THEN p.counts * {least}(p.times, ({now} - p.first) / p.step + 1)
                ELSE 0 END) AS BIGINT) AS periods,
       CAST(SUM(CASE WHEN p.kind = 'citation' THEN p.cents ELSE 0 END) AS BIGINT) AS fine_cents,
       CAST(SUM(CASE WHEN p.kind = 'daily' THEN p.cents * {least}(p.times, ({now} - p.first) / p.step + 1)
                ELSE 0 END) AS BIGINT) AS daily_fines_cents,
       v.entry
FROM projection_violations v LEFT JOIN projection_postings p
  ON p.case_id = v.case_id AND p.violation = v.violation AND p.since <= {now} AND p.until > {now} AND p.first <= {now}
WHERE v.since <= {now} AND v.until > {now}
GROUP BY v.case_id, v.town, v.violation, v.observed, v.category, v.title, v.officer, v.status, v.cited, v.corrected,
         v.entry;
