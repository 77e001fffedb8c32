"""fakesnow, with what it lacks written from Snowflake's documentation.

fakesnow's PUT has no wildcards. Its COPY INTO has no PATTERN, METADATA$FILENAME or SKIP_FILE. So
those two statements are carried out here, and every other goes to fakesnow as it is.
"""

import glob
import json
import re
import tempfile
from datetime import datetime
from decimal import Decimal
from io import StringIO
from pathlib import Path
from typing import Any

import duckdb
import sqlglot
from fakesnow.instance import FakeSnow
from snowflake.connector.util_text import split_statements

PUT = re.compile(r"PUT ('.*') @(\w+)/(\w+/) AUTO_COMPRESS = FALSE;")
COPY = re.compile(
    r"COPY INTO (?P<table>\w+) FROM (?:\(\s*SELECT (?P<columns>.*?)\s+FROM )?"
    r"@(?P<stage>\w+)/?(?P<prefix>\S*)\s+\)?\s*PATTERN = '(?P<pattern>[^']*)'"
    r"\s+FILE_FORMAT = \(TYPE = (?P<type>\w+)(?: COMPRESSION = (?P<compression>\w+))?",
    re.DOTALL,
)
REPLACED = re.compile(r"CREATE OR REPLACE TEMPORARY (?:TABLE|STAGE) (\w+)")


class Snowflake:
    def __init__(self) -> None:
        self.cursor = FakeSnow().connect(database="db", schema="slack").cursor()
        self.reader = duckdb.connect(config={"autoinstall_known_extensions": False})
        # By stage, the content of each file. By table, the files that it has loaded.
        self.stages: dict[str, dict[str, bytes]] = {}
        self.loaded: dict[str, set[tuple[str, bytes]]] = {}

    def run(self, script: str) -> list[dict[str, Any]]:
        rows = []
        for statement, _ in split_statements(StringIO(script), remove_comments=True):
            rows = self.execute(statement.strip())
        return rows

    def execute(self, statement: str) -> list[dict[str, Any]]:
        # fakesnow has no sessions to alter, and keeps UTC anyway.
        if statement == "ALTER SESSION SET TIMEZONE = 'UTC';":
            return []
        if put := PUT.fullmatch(statement):
            self.put(sqlglot.parse_one(put[1], read="snowflake").name, put[2], put[3])
            return []
        if copy := COPY.match(statement):
            self.copy(copy, skips_damaged="ON_ERROR = SKIP_FILE" in statement)
            return []
        if replaced := REPLACED.match(statement):
            self.stages.pop(replaced[1], None)
            self.loaded.pop(replaced[1], None)
        self.cursor.execute(statement)
        if not statement.startswith("SELECT"):
            return []
        names = [column.name.lower() for column in self.cursor.description]
        rows = self.cursor.fetchall()
        return [{n: plain(n, cell) for n, cell in zip(names, row)} for row in rows]

    def put(self, url: str, stage: str, prefix: str) -> None:
        files = [Path(file) for file in glob.glob(url.removeprefix("file://"))]
        if not files:
            raise FileNotFoundError(url)
        for file in files:
            self.stages.setdefault(stage, {})[prefix + file.name] = file.read_bytes()

    def copy(self, copy: re.Match[str], skips_damaged: bool) -> None:
        loaded = self.loaded.setdefault(copy["table"], set())
        for path, content in self.stages.get(copy["stage"], {}).items():
            # As in a bucket, where the name includes the prefix of the stage.
            name = f"prefix/acme/{path}"
            is_chosen = path.startswith(copy["prefix"]) and re.fullmatch(
                copy["pattern"], name
            )
            if not is_chosen or (path, content) in loaded:
                continue
            try:
                records = self.records(content, copy["type"], copy["compression"])
            except duckdb.Error:
                if skips_damaged:
                    continue
                raise
            columns = (copy["columns"] or "$1").replace(
                "METADATA$FILENAME", f"'{name}'"
            )
            self.cursor.execute(
                f"INSERT INTO {copy['table']} SELECT {columns.replace('$1', 'line.value')} "
                "FROM LATERAL FLATTEN(INPUT => PARSE_JSON(%s)) AS line",
                (f"[{','.join(records)}]",),
            )
            loaded.add((path, content))

    def records(self, content: bytes, kind: str, compression: str | None) -> list[str]:
        query = "SELECT to_json(row) FROM read_parquet(?) AS row"
        if kind == "JSON":
            query = (
                f"FROM read_json_objects(?, compression = '{compression or 'none'}')"
            )
        with tempfile.NamedTemporaryFile() as file:
            file.write(content)
            file.flush()
            return [
                row[0] for row in self.reader.execute(query, [file.name]).fetchall()
            ]


def plain(name: str, cell: Any) -> Any:
    """Snowflake's client gives an ARRAY as JSON text, and the times in it as strings."""
    if isinstance(cell, Decimal):
        return int(cell)
    if isinstance(cell, str) and name in (
        "file_types",
        "turns",
        "members",
        "attendees",
    ):
        return json.loads(
            cell, object_hook=lambda o: {k: plain(k, v) for k, v in o.items()}
        )
    if isinstance(cell, str) and name.endswith("_at"):
        return datetime.fromisoformat(cell)
    return cell
