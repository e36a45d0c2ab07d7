-- Why queries failed. These steps read the tables that matching.sql leaves.

-- step: evidence
-- For each attempt and query: what it ranked first, where a right answer first came, and whether
-- the attempt ever returned, for any query, a file that holds an answer to this one.
WITH
attempts AS (SELECT unnest($attempts::INTEGER[]) AS attempt),
firsts AS (
    SELECT
        attempt, query, arg_min_null(target, place) AS target, arg_min(label, place) AS label,
        min(position) AS position, min(position) FILTER (label = 'right') AS right_position
    FROM claims
    WHERE form = 0 AND label <> 'neutral'
    GROUP BY attempt, query
),
answer_files AS (
    SELECT query, corpus, path, count(*) OVER (PARTITION BY corpus, path) AS needed_by
    FROM (SELECT DISTINCT query, corpus, path FROM gold WHERE label = 'right')
),
needs AS (SELECT query, max(needed_by) AS needed_by FROM answer_files GROUP BY query),
reached AS (
    SELECT DISTINCT attempt, query, true AS file_ever_returned
    FROM answer_files
    JOIN (SELECT DISTINCT attempt, corpus, path FROM hits) USING (corpus, path)
)
SELECT
    attempt, query, target, label, position, right_position, path,
    answer_files.path IS NOT NULL AS in_right_file,
    coalesce(file_ever_returned, false), coalesce(needs.needed_by, 0)
FROM (SELECT attempt, query FROM attempts CROSS JOIN queries)
LEFT JOIN firsts USING (attempt, query)
LEFT JOIN needs USING (query)
LEFT JOIN reached USING (attempt, query)
LEFT JOIN hits USING (attempt, query, position)
LEFT JOIN answer_files USING (query, path)
ORDER BY attempt, query;

-- step: questions
-- The empty second branch supplies the last column to a dataset that lacks it.
SELECT query_id, name, scope, text, path, line, logged_class
FROM (FROM queries UNION ALL BY NAME SELECT NULL::VARCHAR AS logged_class WHERE false)
ORDER BY query;

-- step: gold
SELECT label, symbol_id, min(start_line), max(end_line), any_value(why)
FROM gold
LEFT JOIN symbols USING (corpus, symbol_id)
WHERE query = $query
GROUP BY label, symbol_id
ORDER BY label DESC, symbol_id;

-- step: hits
-- One row for each thing that a hit stands for. A claim with no rank is neutral, or a repeat.
WITH ranks AS (
    SELECT place, row_number() OVER (ORDER BY place) AS rank
    FROM kept
    WHERE attempt = $attempt AND query = $query AND form = 0
)
SELECT
    hits.position, hits.path, first_line, last_line, coalesce(hits.symbol_id, symbol), shape,
    parts.symbol_id, piece_start, piece_end, target, label, rank
FROM hits
JOIN parts USING (attempt, query, position)
JOIN claims
    ON claims.attempt = $attempt AND claims.query = $query AND form = 0
    AND claims.position = hits.position AND (place >> 20) % (1 << 30) = part
LEFT JOIN ranks USING (place)
WHERE hits.attempt = $attempt AND hits.query = $query
ORDER BY place;

-- step: wrong_claims
-- What each attempt's sets wrongly hold, and whether each came in a hit that also shows an answer.
SELECT
    attempt, query, target, arg_min(path, place), label = 'decoy',
    bool_and(shows_answer) AS beside_answer
FROM (SELECT attempt, query, position, place, target, label FROM claims WHERE form = 0)
JOIN (
    SELECT attempt, query, position, bool_or(label = 'right') AS shows_answer
    FROM claims
    WHERE form = 0
    GROUP BY ALL
) USING (attempt, query, position)
JOIN hits USING (attempt, query, position)
WHERE label IN ('wrong', 'decoy') AND attempt IN (SELECT unnest($attempts::INTEGER[]))
GROUP BY attempt, query, target, label, CASE WHEN target IS NULL THEN place END
ORDER BY attempt, query, min(place);

-- step: missed_answers
-- What each attempt's sets lack. A file is misread if the reply gave it without naming a
-- definition: as a bare path, as top-level lines, or with a name that the file lacks.
WITH
own AS MATERIALIZED (
    SELECT attempt, query, path, target, label, answer
    FROM claims
    JOIN hits USING (attempt, query, position)
    WHERE form = 0
),
misread AS (
    SELECT DISTINCT attempt, query, path
    FROM own
    WHERE label = 'wrong' AND (target IS NULL OR target = path || '::<module>')
),
returned AS (SELECT DISTINCT attempt, corpus, path FROM hits),
answers AS (
    SELECT *, count(DISTINCT query) OVER (PARTITION BY corpus, path) AS needed_by
    FROM gold
    WHERE label = 'right'
)
SELECT
    attempt, query, min(symbol_id) AS symbol_id, count(misread.path) > 0,
    count(returned.path) > 0, max(needed_by)
FROM (FROM answers CROSS JOIN (SELECT unnest($attempts::INTEGER[]) AS attempt))
ANTI JOIN own USING (attempt, query, answer)
LEFT JOIN misread USING (attempt, query, path)
LEFT JOIN returned USING (attempt, corpus, path)
GROUP BY attempt, query, answer
ORDER BY ALL;

-- step: answers
-- Each answer of each query: its rank, and how near an attempt came where it has none.
-- `hits_up_to` is the rank that it would have if no hit took more than one.
WITH
own AS MATERIALIZED (FROM claims WHERE attempt = $attempt AND form = 0),
ranked AS MATERIALIZED (
    SELECT
        query, answer, label, position,
        row_number() OVER (PARTITION BY query ORDER BY place) AS rank,
        dense_rank() OVER (PARTITION BY query ORDER BY position) AS hits_up_to
    FROM own
    SEMI JOIN (FROM kept WHERE attempt = $attempt AND form = 0) AS kept USING (query, place)
),
first_decoys AS (
    SELECT query, min(hits_up_to) AS hits_to_decoy FROM ranked WHERE label = 'decoy' GROUP BY query
),
rights AS MATERIALIZED (
    SELECT *, count(DISTINCT query) OVER (PARTITION BY corpus, path) AS needed_by
    FROM gold
    WHERE label = 'right'
),
-- Hits that lie on an answer's lines, or that give its file and no place in it.
near AS (
    SELECT rights.query, answer, min(position) AS near_position
    FROM rights
    JOIN symbols USING (corpus, symbol_id)
    JOIN hits ON hits.attempt = $attempt AND hits.query = rights.query AND hits.path = rights.path
    JOIN parts USING (attempt, position)
    LEFT JOIN symbols AS named
        ON named.corpus = hits.corpus AND named.symbol_id = parts.symbol_id AND first_line IS NULL
    WHERE parts.query = hits.query
        AND coalesce(first_line, named.start_line, 1) <= symbols.end_line
        AND coalesce(last_line, named.end_line, symbols.end_line) >= symbols.start_line
    GROUP BY ALL
),
returned AS (SELECT DISTINCT corpus, path FROM hits WHERE attempt = $attempt),
answers AS (
    SELECT
        query, answer, min(symbol_id) AS symbol_id,
        count(returned.path) > 0 AS file_ever_returned, max(needed_by) AS needed_by
    FROM rights
    LEFT JOIN returned USING (corpus, path)
    GROUP BY query, answer
)
SELECT
    query, symbol_id, rank, position, hits_up_to, hits_to_decoy, near_position,
    file_ever_returned, needed_by
FROM answers
LEFT JOIN ranked USING (query, answer)
LEFT JOIN first_decoys USING (query)
LEFT JOIN near USING (query, answer)
ORDER BY query, rank NULLS LAST, near_position NULLS LAST, answer;
