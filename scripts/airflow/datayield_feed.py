"""An Airflow 3 DAG that fetches a feed in shards each day, and then loads it into DuckDB.

Copy it into the DAGs folder, and set the variables that docs/feeds.md lists on every worker.
"""

import os
import shlex
import subprocess
from datetime import UTC, datetime, timedelta
from typing import Any

from airflow.sdk import Param, dag, task

NAME = "feed"
# The rest was delivered, and the next day's run tries these endpoints again.
SOME_FAILED = 4


def setting(name: str) -> str:
    return os.environ[f"DATAYIELD_FEED_{name}"]


@dag(
    schedule="@daily",
    start_date=datetime(2027, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
    default_args={"retries": 3, "retry_delay": timedelta(minutes=2)},
    params={
        "full_refresh": Param(
            False, type="boolean", description="Send everything again"
        )
    },
)
def datayield_feed() -> None:
    @task
    def shards() -> list[str]:
        count = int(setting("SHARDS"))
        return [f"{number}/{count}" for number in range(1, count + 1)]

    @task
    def sync(shard: str, **context: Any) -> None:
        # Each shard has a store of its own, from which a retry resumes.
        home = os.path.join(setting("STATE"), shard.replace("/", "-of-"))
        environment = {**os.environ, "DATAYIELD_HOME": home}
        connect = [
            "datayield",
            "connect",
            "http",
            "--name",
            NAME,
            "--to",
            setting("DESTINATION"),
        ]
        connect += ["-o", f"shard={shard}", *shlex.split(setting("OPTIONS"))]
        subprocess.run(connect, env=environment, check=True)

        is_full = context["params"]["full_refresh"]
        command = ["datayield", "sync", NAME, *(["--full"] if is_full else [])]
        outcome = subprocess.run(command, env=environment, check=False)
        if outcome.returncode != SOME_FAILED:
            outcome.check_returncode()

    @task
    def load() -> None:
        import duckdb

        place = f"{setting('DESTINATION').rstrip('/')}/{NAME}"
        script = subprocess.check_output(
            ["datayield", "sql", "duckdb", "--from", place], text=True
        )
        with duckdb.connect(setting("DUCKDB")) as warehouse:
            warehouse.execute(script)

    sync.expand(shard=shards()) >> load()


datayield_feed()
