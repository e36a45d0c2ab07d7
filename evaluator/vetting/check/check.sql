-- What looks wrong in hits that are well formed. These steps read the tables of matching.sql.

-- step: offsets
-- For each attempt, the commonest distance from a right definition to a hit in that file. A hit
-- that starts where any definition does is in place, and has no distance.
WITH
in_right_files AS (
    SELECT attempt, hits.query, position, hits.corpus, hits.path, first_line, start_line, def_line
    FROM hits
    JOIN gold ON gold.query = hits.query AND gold.path = hits.path AND label = 'right'
    JOIN symbols AS s ON s.corpus = gold.corpus AND s.symbol_id = gold.symbol_id
    WHERE first_line IS NOT NULL AND NOT is_module AND (position = 1 OR NOT $first_only)
),
totals AS (
    SELECT attempt, count(DISTINCT (query, position)) AS hits FROM in_right_files GROUP BY attempt
),
distances AS (
    SELECT
        attempt, query, position,
        unnest([first_line - hit.def_line, first_line - hit.start_line]) AS distance
    FROM in_right_files AS hit
    ANTI JOIN symbols AS s
        ON s.corpus = hit.corpus AND s.path = hit.path AND first_line IN (s.start_line, s.def_line)
)
SELECT attempt, distance, count(DISTINCT (query, position)) AS shifted, totals.hits
FROM distances
JOIN totals USING (attempt)
GROUP BY attempt, distance, totals.hits
QUALIFY row_number() OVER (PARTITION BY attempt ORDER BY shifted DESC, abs(distance), distance) = 1;

-- step: answers
-- One number for each answer, which the order of its hits does not change. Nor do their ends,
-- unless the task is to show lines.
SELECT
    attempt, query,
    hash(list_sort(list(hash(path, first_line, last_line * $with_ends::INTEGER, symbol, symbol_id))))
        AS answer
FROM hits
GROUP BY attempt, query;
