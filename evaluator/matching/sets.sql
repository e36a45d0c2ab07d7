-- How hits meet the gold where order does not count. These steps take the place of their namesakes
-- in matching.sql, and leave the same claims. There is no exact_ form.

-- step: files
-- The hits that name a file's <module>. A span of the whole file does, unless one definition
-- fills that file.
UPDATE hits SET shape = 'file'
FROM (
    SELECT
        corpus, path, max(end_line) AS length,
        max(slack_line) FILTER (start_line = 1 AND NOT is_module) AS first_slack
    FROM symbols
    GROUP BY ALL
) AS file
WHERE file.corpus = hits.corpus AND file.path = hits.path AND (
    $answers_are_files
    OR shape = 'path'
    OR shape = 'span' AND first_line = 1 AND last_line >= length - 1
        AND last_line > coalesce(first_slack, 0)
);

-- step: shown
-- Every definition that each piece of a window shows, numbered in line order.
CREATE TEMP TABLE shown AS
WITH
pieces AS MATERIALIZED (
    SELECT DISTINCT corpus, path, piece_start, piece_end
    FROM parts
    WHERE symbol_id IS NULL AND piece_start IS NOT NULL
)
SELECT
    corpus, path, piece_start, piece_end, symbol_id,
    row_number() OVER (
        PARTITION BY corpus, path, piece_start, piece_end ORDER BY min(def_line), symbol_id
    ) AS ordinal
FROM main_owners(pieces)
JOIN symbols USING (corpus, path)
WHERE piece_start <= end_line AND piece_end >= start_line
    AND (symbol_id = main_owner OR NOT is_module AND def_line BETWEEN piece_start AND piece_end)
GROUP BY corpus, path, piece_start, piece_end, symbol_id;

-- step: claims
-- A hit that names a definition claims that one alone, so a class does not claim its methods.
-- In the file_ form, a file that holds no answer is neutral if it holds anything neutral.
CREATE TEMP TABLE claims AS
WITH
given AS (
    SELECT
        0 AS form, attempt, query, position, part, coalesce(ordinal, 0) AS ordinal,
        CASE WHEN shape = 'file' OR $answers_are_files THEN parts.path || '::<module>'
            ELSE coalesce(parts.symbol_id, shown.symbol_id) END AS target,
        shape = 'outside' AND $outside_is_neutral AS excused
    FROM parts
    JOIN hits USING (attempt, query, position)
    LEFT JOIN shown
        ON shown.corpus = parts.corpus AND shown.path = parts.path
        AND shown.piece_start = CASE WHEN parts.symbol_id IS NULL THEN parts.piece_start END
        AND shown.piece_end = parts.piece_end
    UNION ALL
    SELECT
        1, attempt, query, position, 0, 0, path,
        outside AND $outside_is_neutral OR holds_neutral IS NOT NULL
    FROM (
        SELECT attempt, query, path, min(position) AS position, bool_or(shape = 'outside') AS outside
        FROM hits
        GROUP BY ALL
    )
    LEFT JOIN (
        SELECT DISTINCT query, path, true AS holds_neutral FROM gold WHERE label = 'neutral'
    ) USING (query, path)
)
FROM labelled(given);

-- step: right_hits
-- A set has no order, so its right answers are merely numbered.
SELECT
    attempt, form, query,
    row_number() OVER (PARTITION BY attempt, form, query ORDER BY place) AS rank, grade
FROM kept
WHERE label = 'right'
ORDER BY ALL;

-- step: sizes
-- What the measures of a set need, in one form. Repeats of a neutral target collapse too.
WITH
distinct_claims AS (
    SELECT attempt, query, label FROM kept WHERE form = $form
    UNION ALL
    SELECT attempt, query, label
    FROM claims
    WHERE form = $form AND label = 'neutral'
    GROUP BY attempt, query, label, target, CASE WHEN target IS NULL THEN place END
),
answers AS (
    SELECT query, count(DISTINCT answer) AS owed FROM labels WHERE form = $form GROUP BY query
)
SELECT
    attempt, query, coalesce(owed, 0) AS owed, count(*) FILTER (label = 'right') AS found,
    count(*) FILTER (label <> 'neutral') AS given, count(*) FILTER (label = 'neutral') AS neutral
FROM distinct_claims
LEFT JOIN answers USING (query)
GROUP BY ALL
ORDER BY attempt;
