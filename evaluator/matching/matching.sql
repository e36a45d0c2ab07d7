-- How hits meet the gold. The steps run in this order, once a dataset, for all systems at once.
-- An attempt is one system's first answers, or one repeat of them. Queries are numbered from 0.

-- step: list_queries
SELECT
    query_id AS ids,
    corpus,
    stratum,
    dense_rank() OVER (ORDER BY corpus) AS corpus_number,
    dense_rank() OVER (ORDER BY corpus, coalesce(cluster::VARCHAR, query_id)) AS cluster_number
FROM read_parquet($files, hive_partitioning = false)
WHERE stratum IS DISTINCT FROM 'withdrawn'
ORDER BY query_id;

-- step: list_withdrawn
SELECT query_id FROM read_parquet($files, hive_partitioning = false) WHERE stratum = 'withdrawn';

-- step: queries
CREATE TEMP TABLE queries AS
SELECT (row_number() OVER (ORDER BY query_id) - 1)::INTEGER AS query, *
FROM read_parquet($files, hive_partitioning = false)
WHERE stratum IS DISTINCT FROM 'withdrawn';

-- step: grep_tokens
-- The empty second branch supplies the column to a dataset that lacks it.
SELECT coalesce(grep_tokens::DOUBLE, 'NaN') AS tokens
FROM (FROM queries UNION ALL BY NAME SELECT NULL::INTEGER AS grep_tokens WHERE false)
ORDER BY query;

-- step: gold
CREATE TEMP TABLE gold AS
SELECT queries.query, queries.corpus, given.*
FROM read_parquet($files, hive_partitioning = false) AS given
JOIN queries USING (query_id);

-- step: symbols
CREATE TEMP TABLE symbols AS
SELECT
    corpus, path, symbol_id, qualname, kind = 'module' AS is_module,
    start_line, def_line, end_line, slack_line
FROM read_parquet($files, hive_partitioning = false);

-- step: labels
-- The gold in each form: 0 is the plain one, 1 is file_ and 2 is exact_. A target is a definition,
-- or in the file_ form a path. There, answers that lie in the same files are one answer, and the
-- answers that one file holds are numbered best first.
CREATE TEMP TABLE labels AS
WITH file_answers AS (
    SELECT query, unnest(paths) AS path, max(grade) AS grade, min(answer) AS answer
    FROM (
        SELECT query, answer, list_sort(list(DISTINCT path)) AS paths, max(grade) AS grade
        FROM gold WHERE label = 'right' GROUP BY query, answer
    )
    GROUP BY query, paths
)
SELECT
    unnest([0, 2]) AS form, query, symbol_id AS target, label, grade,
    CASE WHEN label = 'right' THEN answer END AS answer, 0 AS ordinal
FROM gold
UNION ALL
SELECT
    1, query, path, 'right', grade, answer,
    row_number() OVER (PARTITION BY query, path ORDER BY grade DESC, answer)
FROM file_answers
UNION ALL
SELECT DISTINCT 1, query, path, 'decoy', 0, NULL, 0
FROM gold ANTI JOIN file_answers USING (query, path)
WHERE label = 'decoy';

-- step: macros
-- Two rules that the steps below share with those of sets.sql. Each takes the name of a table.
-- A line belongs to the innermost definition around it, and the main owner of a piece is the
-- definition that has most of its lines.
CREATE TEMP MACRO main_owners(pieces) AS TABLE
WITH owners AS (
    SELECT
        corpus, path, piece_start, piece_end, line,
        arg_min(symbol_id, (is_module, -start_line, end_line, -length(qualname), symbol_id))
            AS symbol_id
    FROM (
        SELECT *, unnest(range(greatest(piece_start, start_line), least(piece_end, end_line) + 1))
            AS line
        FROM query_table(pieces)
        JOIN symbols USING (corpus, path)
        WHERE piece_start <= end_line AND piece_end >= start_line
    )
    GROUP BY ALL
)
SELECT corpus, path, piece_start, piece_end, arg_min(symbol_id, (-owned, since)) AS main_owner
FROM (SELECT * EXCLUDE (line), count(*) AS owned, min(line) AS since FROM owners GROUP BY ALL)
GROUP BY ALL;

-- Each claim gets the gold's label. `place` packs position, part and ordinal into one number, by
-- which a query's claims are in order.
CREATE TEMP MACRO labelled(targets) AS TABLE
SELECT
    form, attempt, query, position, target, grade, answer,
    (position::BIGINT << 50) + (part::BIGINT << 20) + claim.ordinal + coalesce(labels.ordinal, 0)
        AS place,
    CASE WHEN excused AND label IS DISTINCT FROM 'right' THEN 'neutral'
        ELSE coalesce(label, 'wrong') END AS label
FROM query_table(targets) AS claim
LEFT JOIN labels USING (form, query, target);

-- step: hits
-- Spans are clipped to their file, and each hit gets the shape that decides its rule.
CREATE TEMP TABLE hits AS
WITH given AS (
    SELECT
        attempt, query, generate_subscripts(path, 1)::INTEGER AS position, unnest(path) AS path,
        unnest(first_line) AS first_line, unnest(last_line) AS last_line,
        unnest(symbol) AS symbol, unnest(symbol_id) AS symbol_id
    FROM read_json(
        $file, format = 'newline_delimited', hive_partitioning = false,
        columns = {
            attempt: 'INTEGER', query: 'INTEGER', path: 'VARCHAR[]', first_line: 'INTEGER[]',
            last_line: 'INTEGER[]', symbol: 'VARCHAR[]', symbol_id: 'VARCHAR[]'
        }
    )
)
SELECT
    attempt, query, position, queries.corpus, given.path, first_line,
    CASE WHEN last_line > file.end_line AND first_line <= file.end_line
        THEN file.end_line ELSE last_line END AS last_line,
    symbol, given.symbol_id,
    CASE
        WHEN file.path IS NULL THEN 'outside'
        WHEN first_line > file.end_line THEN 'past_end'
        WHEN first_line IN (last_line, file.end_line) THEN 'line'
        WHEN first_line IS NOT NULL THEN 'span'
        WHEN given.symbol_id IS NOT NULL THEN 'symbol_id'
        WHEN symbol IS NOT NULL AND NOT $symbol_echoes_question THEN 'symbol'
        ELSE 'path'
    END AS shape
FROM given
JOIN queries USING (query)
LEFT JOIN (FROM symbols WHERE is_module) AS file
    ON file.corpus = queries.corpus AND file.path = given.path;

-- step: parts
-- A hit becomes the definitions that it names, or the pieces of its window, or one empty part.
CREATE TEMP TABLE parts AS
WITH
by_lines AS (
    -- The innermost owner of one line, or the closest fit to a span. Many hits share their lines.
    SELECT
        hits.corpus, hits.path, first_line, last_line, shape,
        arg_min(s.symbol_id, (
            is_module,
            CASE WHEN shape = 'span' THEN
                greatest(start_line - first_line, 0)
                + greatest(end_line - last_line, last_line - slack_line, 0)
            ELSE 0 END,
            first_line < start_line, -start_line, end_line, -length(qualname), s.symbol_id
        )) AS fitted
    FROM (SELECT DISTINCT corpus, path, first_line, last_line, shape FROM hits) AS hits
    JOIN symbols AS s
        ON s.corpus = hits.corpus AND s.path = hits.path
        AND first_line >= start_line - 1 AND first_line <= end_line
    WHERE CASE shape
        WHEN 'line' THEN first_line >= start_line
        WHEN 'span' THEN NOT is_module AND first_line <= def_line
            AND last_line BETWEEN end_line - 1 AND slack_line + 1
    END
    GROUP BY ALL
),
by_name AS (
    SELECT attempt, query, position, min(def_line) AS part, s.symbol_id
    FROM (FROM hits WHERE shape IN ('symbol', 'symbol_id')) AS hits
    JOIN symbols AS s USING (corpus, path)
    WHERE CASE shape
        WHEN 'symbol_id' THEN s.symbol_id = hits.symbol_id
        ELSE ends_with('.' || qualname, '.' || replace(symbol, '::', '.'))
    END
    GROUP BY attempt, query, position, s.symbol_id
),
cut AS (
    SELECT
        attempt, query, position, corpus, path, last_line, part,
        coalesce(fitted, by_name.symbol_id) AS symbol_id,
        unnest(CASE
            WHEN shape = 'span' AND (fitted IS NULL OR last_line - first_line < $piece)
            THEN generate_series(first_line, last_line, $piece)
            ELSE [NULL]
        END)::INTEGER AS piece_start
    FROM hits
    LEFT JOIN by_lines USING (corpus, path, first_line, last_line, shape)
    LEFT JOIN by_name USING (attempt, query, position)
)
SELECT
    attempt, query, position, coalesce(piece_start, part, 0) AS part, corpus, path, symbol_id,
    piece_start, least(last_line, piece_start + $piece - 1) AS piece_end
FROM cut;

-- step: shown
-- The right and decoy definitions that each piece shows, numbered in line order.
CREATE TEMP TABLE shown AS
WITH
touched AS MATERIALIZED (
    SELECT
        attempt, parts.query, position, part, parts.corpus, parts.path, piece_start, piece_end,
        s.symbol_id, def_line,
        NOT is_module AND def_line BETWEEN piece_start AND piece_end
            OR s.symbol_id IS NOT DISTINCT FROM parts.symbol_id AS held
    FROM parts
    JOIN gold ON gold.query = parts.query AND gold.path = parts.path AND label <> 'neutral'
    JOIN symbols AS s ON s.corpus = gold.corpus AND s.symbol_id = gold.symbol_id
    WHERE piece_start <= end_line AND piece_end >= start_line
),
-- Lines are counted only for the few pieces where ownership decides.
undecided AS (SELECT DISTINCT corpus, path, piece_start, piece_end FROM touched WHERE NOT held)
SELECT
    attempt, query, position, part, symbol_id,
    row_number() OVER (
        PARTITION BY attempt, query, position, part ORDER BY min(def_line), symbol_id
    ) AS ordinal
FROM touched
LEFT JOIN main_owners(undecided) USING (corpus, path, piece_start, piece_end)
WHERE held OR symbol_id = main_owner
GROUP BY attempt, query, position, part, symbol_id;

-- step: claims
-- What each part stands for, in each form. A null target is wrong, and repeats nothing.
CREATE TEMP TABLE claims AS
WITH
plain AS MATERIALIZED (
    SELECT
        attempt, query, position, part, path, coalesce(ordinal, 0) AS ordinal,
        coalesce(shown.symbol_id, parts.symbol_id) AS target
    FROM parts
    LEFT JOIN shown USING (attempt, query, position, part)
),
every_form AS (
    SELECT 0 AS form, attempt, query, position, part, ordinal, target, false AS excused FROM plain
    UNION ALL
    SELECT 1, attempt, plain.query, position, 0, 0, plain.path, neutral.query IS NOT NULL
    FROM plain
    LEFT JOIN (FROM gold WHERE label = 'neutral') AS neutral
        ON neutral.query = plain.query AND neutral.symbol_id = target
    UNION ALL
    SELECT 2, attempt, query, position, part, 0, symbol_id, false FROM parts
)
FROM labelled(every_form);

-- step: kept
-- Neutral claims go, and the repeats of an answer or of a target collapse into the first.
CREATE TEMP TABLE kept AS
SELECT form, attempt, query, label, min(place) AS place, arg_min(grade, place) AS grade
FROM claims
WHERE label <> 'neutral'
GROUP BY
    form, attempt, query, label,
    CASE WHEN target IS NULL THEN -place ELSE answer END,
    CASE WHEN answer IS NULL THEN target END;

-- step: right_hits
-- Only right claims need a rank, and counting those before them is faster than sorting all.
SELECT attempt, form, query, count(*) AS rank, hit.grade
FROM kept AS hit
JOIN kept AS earlier USING (attempt, form, query)
WHERE hit.label = 'right' AND earlier.place <= hit.place
GROUP BY attempt, form, query, hit.place, hit.grade
ORDER BY ALL;

-- step: lengths
SELECT
    attempt, form, query, count(*) AS length,
    coalesce(min(CASE WHEN label = 'decoy' THEN place END)
        < min(CASE WHEN label = 'right' THEN place END), false) AS misled
FROM kept
GROUP BY ALL
ORDER BY attempt, form;

-- step: neutral_hits
SELECT attempt, query, count(DISTINCT position) AS hits
FROM claims
WHERE form = 0 AND label = 'neutral'
GROUP BY ALL
ORDER BY attempt;

-- step: answers
SELECT form, query, max(grade) AS grade
FROM labels
WHERE label = 'right'
GROUP BY form, query, answer
ORDER BY form;

-- step: paths_outside
SELECT
    attempt, corpus, count(*) AS hits, count(*) FILTER (shape = 'outside') AS outside,
    min(path) FILTER (shape = 'outside') AS example
FROM hits
GROUP BY ALL
ORDER BY attempt, corpus;

-- step: zero_based
-- Askings in which most first hits start one line above a definition, and not at one.
SELECT attempt, count_if(distance = 1) AS one_short, count(*) AS with_lines
FROM (
    SELECT attempt, min(CASE WHEN first_line IN (start_line, def_line) AND NOT is_module THEN 0
        WHEN first_line + 1 IN (start_line, def_line) THEN 1 END) AS distance
    FROM (FROM hits WHERE position = 1 AND first_line IS NOT NULL) AS hits
    JOIN symbols USING (corpus, path)
    WHERE is_module OR first_line BETWEEN start_line - 1 AND def_line
    GROUP BY attempt, query
)
GROUP BY attempt
HAVING 2 * one_short > with_lines
ORDER BY attempt;

-- step: extra_folder
-- The leading folders without which most of an attempt's paths in a corpus would be its files.
WITH
paths AS (SELECT DISTINCT path FROM hits WHERE attempt = $attempt AND corpus = $corpus),
splits AS (
    SELECT string_split(path, '/') AS names, unnest(range(1, least(len(names), 20))) AS depth
    FROM paths
)
SELECT array_to_string(names[:depth], '/') AS prefix
FROM splits
SEMI JOIN symbols ON corpus = $corpus AND path = array_to_string(names[depth + 1:], '/')
GROUP BY prefix
HAVING 2 * count(*) > (SELECT count(*) FROM paths)
ORDER BY count(*) DESC, prefix
LIMIT 1;
