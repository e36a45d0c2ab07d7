-- How the lines of hits meet those of the gold. It reads the tables that sets.sql leaves.

-- step: overlap
-- A definition is owed from its def line to its end line. Its decorators, its slack, a neutral
-- definition and the other alternatives of an answer are neither owed nor penalised.
WITH
stretches AS MATERIALIZED (
    -- The union of the hits: each span, less what those that start before it have covered.
    SELECT attempt, query, path, greatest(first_line, covered + 1) AS first_line, last_line
    FROM (
        SELECT *, coalesce(max(last_line) OVER (
            PARTITION BY attempt, query, path ORDER BY first_line, position
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
        ), 0) AS covered
        FROM hits
        WHERE first_line IS NOT NULL
    )
    WHERE last_line > covered
),
gold_lines AS (
    SELECT
        query, path, symbol_id, answer, line,
        bool_or(label = 'right' AND line BETWEEN def_line AND end_line) AS owed
    FROM (
        SELECT *, unnest(generate_series(start_line, slack_line)) AS line
        FROM gold
        JOIN symbols USING (corpus, path, symbol_id)
        WHERE label <> 'decoy'
    )
    GROUP BY ALL
),
marked AS MATERIALIZED (
    SELECT asked.attempt, g.*, s.path IS NOT NULL AS seen
    FROM (SELECT DISTINCT attempt, query FROM stretches) AS asked
    JOIN gold_lines AS g USING (query)
    LEFT JOIN stretches AS s
        ON s.attempt = asked.attempt AND s.query = g.query AND s.path = g.path
        AND line BETWEEN first_line AND last_line
),
chosen AS (
    -- Of an answer's alternatives, the one that is most complete; then the longest.
    SELECT attempt, query, arg_min(symbol_id, (-share, -length, symbol_id)) AS symbol_id, true AS due
    FROM (
        SELECT
            attempt, query, answer, symbol_id,
            count_if(seen) / count(*) AS share, count(*) AS length
        FROM marked
        WHERE owed
        GROUP BY ALL
    )
    GROUP BY attempt, query, answer
),
counts AS (
    SELECT
        attempt, query, count(*) FILTER (seen AND owed) AS found, count(*) FILTER (owed) AS owed,
        count(*) FILTER (seen AND NOT owed) AS neutral
    FROM (
        SELECT attempt, query, path, line, seen, bool_or(owed AND due IS NOT NULL) AS owed
        FROM marked
        LEFT JOIN chosen USING (attempt, query, symbol_id)
        GROUP BY ALL
    )
    GROUP BY ALL
)
SELECT
    attempt, query, coalesce(found, 0) AS found, shown - coalesce(neutral, 0) AS given,
    coalesce(owed, 0) AS owed, coalesce(neutral, 0) AS neutral
FROM (
    SELECT attempt, query, sum(last_line - first_line + 1)::BIGINT AS shown
    FROM stretches
    GROUP BY ALL
)
LEFT JOIN counts USING (attempt, query)
ORDER BY attempt;
