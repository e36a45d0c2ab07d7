from groundtruth.languages.calls.index_resolutions import IndexResolutions, Occurrence
from groundtruth.languages.calls.oracle import Oracle
from groundtruth.languages.calls.resolutions import Position


def occurrences(parsed):
    for path, file in parsed.files.items():
        module = parsed.module_name(path)
        for d in file.definitions:
            yield Occurrence(Position(path, *d.name_at), f"{module}.{d.name}", True)
        for site in parsed.reader.read_sites(file, ()):
            symbol = f"{site.receiver or module}.{site.name}"
            yield Occurrence(Position(path, site.line, site.column), symbol, False)


ORACLE = Oracle(lambda: "1.0", lambda parsed: IndexResolutions(parsed, occurrences(parsed)))
