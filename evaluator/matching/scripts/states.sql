-- These steps let matching.sql say which definitions the hits of a script task show. Each state of
-- a corpus stands in as a corpus, and each pair of a hit and a definition as a query with that gold.

-- step: symbols
CREATE TEMP TABLE symbols AS
SELECT * REPLACE (corpus || '@' || state AS corpus), kind = 'module' AS is_module
FROM read_parquet($files, hive_partitioning = false);

-- step: gold
CREATE TEMP TABLE gold AS
SELECT query, corpus, path[1] AS path, target AS symbol_id, 'right' AS label
FROM read_json(
    $file, format = 'newline_delimited', hive_partitioning = false,
    columns = {query: 'INTEGER', corpus: 'VARCHAR', path: 'VARCHAR[]', target: 'VARCHAR'}
);

-- step: queries
CREATE TEMP VIEW queries AS SELECT query, corpus FROM gold;

-- step: matched
-- A hit shows a definition by naming it, or as a window.
SELECT query, true AS named FROM parts JOIN gold USING (query, symbol_id)
UNION ALL
SELECT query, false FROM shown;
