"""Runs SQL for the tests in tests/cli/warehouses.

`serve.py duckdb FILE` or `serve.py snowflake` reads a script a line, as a JSON string, and answers
each with a line: the rows of its last statement, or `{"error": ...}`.
"""

import json
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import duckdb

Rows = list[dict[str, Any]]


def open_duckdb(file: str) -> Callable[[str], Rows]:
    connection = duckdb.connect(file, config={"autoinstall_known_extensions": False})
    # Far from UTC, so that a time read without its zone is noticed.
    connection.execute("SET TimeZone = 'Asia/Kathmandu'")

    def run(script: str) -> Rows:
        result = connection.execute(script)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row)) for row in result.fetchall()]

    return run


def open_snowflake() -> Callable[[str], Rows]:
    # Imported here because it takes seconds.
    from snowflake_stand_in import Snowflake

    return Snowflake().run


def as_in_the_files(value: object) -> object:
    if isinstance(value, datetime):
        return value.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
    return str(value)


def main() -> None:
    run = open_duckdb(sys.argv[2]) if sys.argv[1] == "duckdb" else open_snowflake()
    for line in sys.stdin:
        answer: object
        try:
            answer = run(json.loads(line))
        except Exception as error:  # noqa: BLE001 - the test decides what to make of it
            answer = {"error": str(error)}
        print(json.dumps(answer, default=as_in_the_files), flush=True)


if __name__ == "__main__":
    main()
