from groundtruth.languages.protocol import Reader
from groundtruth.languages.source import Definition, Site, line_owners, new_file


def read_file(path, data):
    file = new_file(path, data.decode())
    for n, line in enumerate(file.lines, 1):
        if line.startswith("to "):
            function = Definition(path, line[3:], "function", file.module, n, n, n, n)
            function.name_at = (n, 3)
            file.module.bind(function.name, function)
            file.definitions.append(function)
        else:
            file.definitions[-1].end_line = file.definitions[-1].slack_line = n
    return file


def read_sites(file, wanted):
    owners, sites = line_owners(file), []
    for n, line in enumerate(file.lines, 1):
        if line.startswith(" "):
            module, _, name = line.strip().rpartition(".")
            column = len(line) - len(name)
            span = ((n, column), (n, len(line)))
            sites.append(Site(owners[n], "call", name, module or None, n, column, False, span))
    return sites


READER = Reader((), read_file, read_sites, is_test=lambda path, files: False)
