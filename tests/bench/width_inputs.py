"""Seeded input files that are unlike the Bible: words of any length and script, and wide records."""

import csv
import gzip
import io
import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ALPHABETS = ["etaoinshrdlucmfw"] * 4 + ["eénäiørßtñaü", "оеаинтсрвлкм", "的一是不了人我在有他"]
BLOCK = 10_000  # A file repeats this many different records.

Record = dict[str, object]


@dataclass
class Input:
    options: str  # Of a `file` spout that reads it.
    records: int
    megabytes: float  # As UTF-8, unpacked.
    words: int


class Source:
    def __init__(self) -> None:
        self.rng = random.Random(1)
        self.vocabulary = [self.new_word() for _ in range(50_000)]

    def new_word(self) -> str:
        length = 1 + int(self.rng.expovariate(1 / 6))
        return "".join(self.rng.choices(self.rng.choice(ALPHABETS), k=length))

    def words(self, most: int) -> str:
        return " ".join(self.rng.choices(self.vocabulary, k=self.rng.randint(1, most)))

    def record(self, width: int) -> Record:
        """One text in fifty needs quotes and escapes."""
        makers: list[Callable[[], object]] = [
            lambda: self.rng.randrange(10 ** self.rng.randint(1, 12)),
            lambda: self.words(1),
            lambda: self.rng.randrange(10**6) / 100,
            lambda: self.words(3) + (', "quoted"' if self.rng.random() < 0.02 else ""),
            lambda: self.rng.random() < 0.5,
        ]
        return {f"f{place}": makers[place % len(makers)]() for place in range(width)}


def as_csv(rows: list[list[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def header_and_block(form: str, width: int) -> tuple[str, str, str]:
    """The third is the option that types the fields."""
    source = Source()
    if form == "lines":
        return "", "".join(source.words(width) + "\n" for _ in range(BLOCK)), ""
    records = [source.record(width) for _ in range(BLOCK)]
    types = {name: type(value).__name__.replace("str", "string") for name, value in records[0].items()}
    if form == "csv":
        return as_csv([list(types)]), as_csv([list(row.values()) for row in records]), f", fields: {types}"
    lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in records)
    return "", "".join(lines), f", fields: {types}"


def write_input(folder: Path, form: str, width: int, records: int, packing: str = "") -> Input:
    """`width` is a record's fields, or the most words of a line. `packing` is gzip or an encoding."""
    header, block, fields = header_and_block(form, width)
    copies = records // BLOCK
    with (folder / "input").open("wb") as file:
        if packing == "gzip":
            file.writelines([gzip.compress(header.encode()), *[gzip.compress(block.encode(), 6)] * copies])
        else:
            file.writelines([header.encode(packing or "UTF-8"), *[block.encode(packing or "UTF-8")] * copies])
    encoding = f", encoding: {packing}" if packing not in ("", "gzip") else ""
    options = f"path: input, format: {form}{fields}{encoding}"
    return Input(options, copies * BLOCK, copies * len(block.encode()) / 1e6, copies * len(block.split()))
