-- A TREC run against qrels, by trec_eval's rules. Only the relevant hits are ever ranked.
-- The `load` steps expect one delimiter between fields, and fail on any other line.

-- step: load_qrels
CREATE OR REPLACE TABLE qrels AS
SELECT
    topic, document, hash(topic, document) AS key,
    CASE WHEN grade::INTEGER::VARCHAR = grade AND iteration IS NOT NULL
        THEN grade::INTEGER END AS grade
FROM read_csv(
    $file, delim = $delimiter, header = false, auto_detect = false, quote = '', escape = '',
    hive_partitioning = false,
    columns = {topic: 'VARCHAR', iteration: 'VARCHAR', document: 'VARCHAR', grade: 'VARCHAR'}
);

-- step: qrels_are_sound
SELECT count(*) = count(DISTINCT key)
    AND bool_and(coalesce(topic NOT LIKE '#%' AND document <> '' AND grade IS NOT NULL, false))
FROM qrels;

-- step: topics
CREATE OR REPLACE TABLE topics AS
SELECT topic, (row_number() OVER (ORDER BY topic) - 1)::INTEGER AS query
FROM (SELECT DISTINCT topic FROM qrels);
CREATE OR REPLACE TABLE relevant AS
SELECT query, topic, document, key, grade FROM qrels JOIN topics USING (topic) WHERE grade > 0;
DROP TABLE qrels;
SELECT topic FROM topics ORDER BY query;

-- step: answers
SELECT query, grade FROM relevant;

-- step: load_run
-- trec_eval holds scores in single precision, so those that round alike are tied.
CREATE OR REPLACE TABLE run AS
SELECT topic, document, hash(topic, document) AS key, score::FLOAT AS score
FROM read_csv(
    $files, delim = $delimiter, header = false, auto_detect = false, quote = '', escape = '',
    hive_partitioning = false,
    columns = {
        topic: 'VARCHAR', iteration: 'VARCHAR', document: 'VARCHAR', rank: 'VARCHAR',
        score: 'DOUBLE', tag: 'VARCHAR'
    }
);

-- step: stretches
-- Where each topic lies in the run. A document of Q0 shows that the fields have shifted.
CREATE OR REPLACE TABLE stretches AS
SELECT topic, query, first_row, last_row, hits, sound
FROM (
    SELECT
        topic, min(rowid) AS first_row, max(rowid) AS last_row, count(*) AS hits,
        count_if(isfinite(score) AND document <> 'Q0') AS sound
    FROM run
    GROUP BY topic
)
LEFT JOIN topics USING (topic);

-- step: run_is_sound
SELECT bool_and(coalesce(topic NOT LIKE '#%' AND sound = hits, false)) FROM stretches;

-- step: rises
-- The rows whose score is not below that of the row before, within a stretch.
CREATE OR REPLACE TABLE rises AS
SELECT row, score = previous AS tied
FROM (SELECT rowid AS row, score, lag(score) OVER () AS previous FROM run)
ANTI JOIN stretches ON row = first_row
WHERE score >= previous;

-- step: run_is_ordered
-- Most runs are written a topic at a time, best first, and need no sort.
SELECT (SELECT bool_and(last_row - first_row + 1 = hits) FROM stretches)
    AND NOT EXISTS (FROM rises WHERE NOT tied);

-- step: sort_run
CREATE OR REPLACE TABLE run AS FROM run ORDER BY topic, score DESC;

-- step: lengths
SELECT coalesce(query, -1) AS query, first_row, hits FROM stretches ORDER BY first_row;

-- step: unjudged
SELECT count(*), min(topic) FROM stretches WHERE query IS NULL;

-- step: keys
SELECT key FROM run WHERE rowid >= $start AND rowid < $stop;

-- step: repeated
SELECT topic, document
FROM run
WHERE rowid >= $start AND rowid < $stop
GROUP BY ALL
HAVING count(*) > 1
ORDER BY min(rowid)
LIMIT 21;

-- step: found
-- The key finds a pair fast, and its ids then confirm it.
CREATE OR REPLACE TABLE found AS
SELECT
    query, run.rowid AS row,
    CASE WHEN run.topic = relevant.topic AND run.document = relevant.document THEN grade END AS grade
FROM run
JOIN relevant USING (key);

-- step: right_hits
-- A hit's rank is its place in its stretch. Among equal scores, the greater document id is first.
WITH
tied_rows AS (SELECT DISTINCT unnest([row - 1, row]) AS row FROM rises),
ties AS (
    SELECT
        rowid AS row,
        min(rowid) OVER same_score
            + row_number() OVER (same_score ORDER BY document DESC) - 1 AS true_row
    FROM run
    SEMI JOIN tied_rows ON rowid = row
    WINDOW same_score AS (PARTITION BY topic, score)
)
SELECT found.query, coalesce(true_row, row) - first_row + 1 AS rank, grade
FROM found
JOIN stretches USING (query)
LEFT JOIN ties USING (row)
WHERE grade IS NOT NULL;
