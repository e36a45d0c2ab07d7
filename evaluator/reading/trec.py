"""This module reads TREC runs, and qrels in the formats of TREC and BEIR."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

from evaluator.reading import fields
from evaluator.reading.fields import MAX_NAME_LENGTH, Record
from groundtruth.errors import InputError
from groundtruth.host.reading.problems import Fault, quoted
from groundtruth.host.reading.source import Source

_WORD = re.compile(r"[^ \t]+")
_QRELS_HEADINGS = {
    "topic": {"query_id", "qid", "topic", "query"},
    "document": {"corpus_id", "doc_id", "docid", "docno", "document"},
    "grade": {"score", "relevance", "rel", "grade", "label"},
}


def trec_rows(source: Source) -> Iterator[tuple[int, Record]]:
    """Yield one hit a row, from a run whose documents are symbol ids."""
    for number, (topic, _, document, rank, score) in _run_lines(source):
        hit = {"symbol_id": unquote(document), "rank": rank, "score": score}
        yield number, {"query_id": topic} | hit


def with_one_delimiter(source: Source, spool: Path) -> tuple[Path, str]:
    """Return the file, or a copy, as UTF-8 with only spaces or only tabs, and that delimiter."""
    spaces = tabs = False
    size = 0
    for block in source.blocks():
        spaces, tabs, size = spaces or b" " in block, tabs or b"\t" in block, size + len(block)
    head = source.head()
    as_it_is = source.is_plain_utf8() and size == source.path.stat().st_size and b"\r" not in head
    padded = any(gap in head[:10_000] for gap in (b"  ", b" \t", b"\t ", b"\t\t"))
    if as_it_is and not (spaces and tabs) and not padded:
        return source.path, "\t" if tabs else " "
    with spool.open("wb") as copy:
        for block in source.blocks():
            block = block.replace(b"\t", b" ")
            while padded and b"  " in block:
                block = block.replace(b"  ", b" ")
            copy.write(block)
    return spool, " "


def checked_run(source: Source, spool: Path) -> Path:
    """Check every line of a run, and write a normalised copy."""
    with spool.open("w", encoding="utf-8", newline="\n") as copy:
        for number, (topic, _, document, _, text) in _run_lines(source):
            try:
                score = _required("score", text)
                if abs(score) > fields.LARGEST_FLOAT32:
                    raise Fault(f"score is {text[:40]}, beyond single precision. Scale it down.")
                copy.write(f"{_id(topic)} Q0 {_id(document)} 0 {score} run\n")
            except Fault as fault:
                source.report(number, fault)
    return _unless_empty(source, spool, "topic Q0 document rank score tag")


def checked_qrels(source: Source, spool: Path) -> Path:
    """Check every line of qrels, and write a copy in TREC's four columns."""
    seen: dict[tuple[str, str], tuple[int, int]] = {}
    with spool.open("w", encoding="utf-8", newline="\n") as copy:
        for number, topic, document, text in _judgements(source):
            try:
                grade = _grade(text)
                first, known = seen.setdefault((topic, document), (number, grade))
                if known != grade:
                    raise Fault(
                        f"{quoted(document)} has grade {grade} for this topic, but {known} on "
                        f"line {first}. Keep one."
                    )
                if first == number:
                    copy.write(f"{_id(topic)} 0 {_id(document)} {grade}\n")
            except Fault as fault:
                source.report(number, fault)
    return _unless_empty(source, spool, "topic 0 document grade")


def refuse_repeats(sources: list[Source], repeated: list[tuple[str, str]]) -> InputError:
    """Find the lines of documents that are known to be listed twice for a topic."""
    first_places = dict.fromkeys(repeated, "")
    for source in sources:
        for number, (topic, _, document, _, _) in _run_lines(source):
            if place := first_places.get((topic, document)):
                source.report(
                    number,
                    f"topic {quoted(topic)} lists {quoted(document)} again, after {place}. "
                    "Keep only its best score.",
                )
            elif place is not None:
                of_file = f" of {source.name}" if len(sources) > 1 else ""
                first_places[topic, document] = f"line {number}{of_file}"
    return InputError(*sources[0].problems.found)


def _filled_lines(source: Source) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(source.lines(), 1):
        if (line := line.strip(" \t")) and line[0] != "#":
            yield number, line


def _words(line: str) -> list[str]:
    # str.split is much the faster, but would also split at a no-break space inside an id.
    return line.split(None, 6) if line.isascii() else _WORD.findall(line[:100_000])


def _run_lines(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Yield five fields of each line. As in trec_eval, words after the sixth are ignored."""
    for number, line in _filled_lines(source):
        words = _words(line)
        if len(words) >= 6:
            yield number, words[:5]
        else:
            source.report(
                number,
                f"the line is cut short, or is not of a TREC run: it has {len(words)} of 6 fields. "
                "Write: topic Q0 document rank score tag",
            )


def _judgements(source: Source) -> Iterator[tuple[int, str, str, str]]:
    """Yield line, topic, document and grade. BEIR's qrels have three columns, under a header."""
    lines = _filled_lines(source)
    opening = list(islice(lines, 20))
    for at, (_, line) in enumerate(opening):
        for delimiter in "\t,; ":
            headings = [fields.column_name(cell.strip(' "')) for cell in line.split(delimiter, 20)]
            columns = [
                next((column for column, heading in enumerate(headings) if heading in names), -1)
                for names in _QRELS_HEADINGS.values()
            ]
            if -1 not in columns:
                rows = chain(opening[at + 1 :], lines)
                return _under_header(source, rows, delimiter, len(headings), columns)
    return _without_header(source, chain(opening, lines))


def _under_header(
    source: Source, rows: Iterator[tuple[int, str]], delimiter: str, width: int, columns: list[int]
) -> Iterator[tuple[int, str, str, str]]:
    for number, line in rows:
        cells = [cell.strip(' "') for cell in line.split(delimiter, width)]
        if len(cells) == width and all(cells[column] for column in columns):
            topic, document, grade = (cells[column] for column in columns)
            yield number, topic, document, grade
        elif any(cells):
            source.report(number, f"the row does not have the header's {width} cells. Mend it.")


def _without_header(
    source: Source, lines: Iterator[tuple[int, str]]
) -> Iterator[tuple[int, str, str, str]]:
    for number, line in lines:
        words = _words(line)
        if len(words) == 4:
            yield number, words[0], words[2], words[3]
        else:
            source.report(
                number,
                "qrels have 4 fields a line: topic 0 document grade. "
                "For BEIR's 3, begin with the header: query-id corpus-id score",
            )


def _required(key: str, text: str) -> float:
    try:
        return fields.number(key, text) or 0
    except Fault as fault:
        raise Fault(f"{key} is {quoted(text)}. Write a finite number, such as 2 or 0.5.") from fault


def _grade(text: str) -> int:
    grade = _required("the grade", text)
    if grade != int(grade) or abs(grade) > 10**9:
        raise Fault(f"the grade is {text[:40]}. Write a small whole number; 1 or more is relevant.")
    return int(grade)


def _id(text: str) -> str:
    if len(text) > MAX_NAME_LENGTH:
        raise Fault(f"an id is longer than {MAX_NAME_LENGTH:,} characters. Shorten it.")
    if " " in text or "\t" in text or "\0" in text:
        raise Fault(
            f"the id {quoted(text)} holds a space or a NUL. Percent-encode it in both files."
        )
    return text


def _unless_empty(source: Source, copy: Path, line: str) -> Path:
    source.problems.raise_any()
    if not copy.stat().st_size:
        raise source.refuse(None, f"the file is empty. Write lines of: {line}")
    return copy
