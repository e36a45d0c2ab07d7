-- What the judge is shown of each hit, from the tables that matching.sql leaves.

-- step: parts
-- In rank order, with the gold's own label for each, which the judge never sees.
SELECT
    parts.query, parts.path, parts.symbol_id, first_line, piece_start, piece_end,
    CASE WHEN bool_or(label = 'right') THEN true WHEN bool_and(label <> 'neutral') THEN false END
FROM parts
JOIN hits USING (attempt, query, position)
JOIN claims
    ON form = 0 AND claims.attempt = parts.attempt AND claims.query = parts.query
    AND claims.position = parts.position AND (place >> 20) % (1 << 30) = part
WHERE parts.attempt = $attempt AND list_contains($queries, parts.query)
GROUP BY parts.query, parts.position, part, parts.path, parts.symbol_id, first_line, piece_start, piece_end
ORDER BY parts.query, parts.position, part;
