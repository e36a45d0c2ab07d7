"""These modules read files of records as people save them, and name the line of each problem."""
