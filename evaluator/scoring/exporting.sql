-- The symbols that a run's hits stand for, told without the gold. It follows the step `parts`.

-- step: pieces
CREATE TEMP TABLE pieces AS
SELECT DISTINCT corpus, path, piece_start, piece_end
FROM parts WHERE symbol_id IS NULL AND piece_start IS NOT NULL;

-- step: documents
-- A piece of a window gives the definition that owns most of it, and then the others whose `def`
-- line it holds. A hit that stands for no symbol keeps its rank, under an id that matches nothing.
WITH
in_pieces AS (
    SELECT corpus, path, piece_start, piece_end, 0 AS ordinal, main_owner AS shown
    FROM main_owners(pieces)
    UNION ALL
    SELECT corpus, path, piece_start, piece_end, def_line, symbol_id
    FROM pieces JOIN symbols USING (corpus, path)
    WHERE NOT is_module AND def_line BETWEEN piece_start AND piece_end
),
documents AS (
    SELECT
        attempt, query, position, part, ordinal,
        parts.symbol_id IS NULL AND shown IS NOT NULL AS in_window,
        coalesce(
            parts.symbol_id,
            CASE WHEN $is_set AND (shape = 'path' OR first_line = 1 AND last_line >= file.end_line - 1)
                THEN file.symbol_id END,
            shown,
            hits.symbol_id,
            hits.path || '::<hit-' || position || '>'
        ) AS document
    FROM parts
    LEFT JOIN in_pieces USING (corpus, path, piece_start, piece_end)
    JOIN hits USING (attempt, query, position)
    LEFT JOIN (FROM symbols WHERE is_module) AS file
        ON file.corpus = hits.corpus AND file.path = hits.path
)
SELECT query, document, bool_or(in_window)
FROM documents
WHERE attempt = $attempt
GROUP BY query, document
ORDER BY query, min((position, part, coalesce(ordinal, 0))), document;
