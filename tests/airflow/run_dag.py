"""Runs the DAG with `airflow dags test` over three shards, against a server on loopback that checks
each signature with Python's own HMAC. Then it runs it again as a full refresh."""

import base64
import hmac
import json
import os
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import duckdb

SECRET = "fictional-feed-secret"
ENDPOINTS = 60


class Partner(BaseHTTPRequestHandler):
    def do_GET(self):
        signed = f"{self.path}\n{self.headers['Date']}\n".encode()
        signature = base64.b64encode(
            hmac.digest(SECRET.encode(), signed, "sha256")
        ).decode()
        self.send_response(
            200 if self.headers["Authorization"] == f"RTK p7:{signature}" else 401
        )
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(
            json.dumps({"path": self.path, "seller": "Tobiah Okonkwo"}).encode()
        )

    def log_message(self, *_):
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Partner)
threading.Thread(target=server.serve_forever, daemon=True).start()

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "list").write_text(
        "endpoint\n" + "".join(f"/{n}\n" for n in range(ENDPOINTS))
    )
    options = [
        f"endpoints={folder}/list",
        f"baseUrl=http://127.0.0.1:{server.server_port}",
        "auth=hmac-sha256",
        "keyId=p7",
        "secret=env:FEED_SECRET",
        "key=env:FEED_KEY",
        "extraNames='Tobiah Okonkwo'",
    ]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": folder,
        "XDG_RUNTIME_DIR": folder,
        "AIRFLOW_HOME": f"{folder}/airflow",
        "AIRFLOW__CORE__DAGS_FOLDER": str(
            Path(__file__).parents[2] / "scripts/airflow"
        ),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "PYTHONDONTWRITEBYTECODE": "1",
        "FEED_SECRET": SECRET,
        "FEED_KEY": "a fictional pseudonym key of 40 letters!",
        "DATAYIELD_FEED_SHARDS": "3",
        "DATAYIELD_FEED_STATE": f"{folder}/state",
        "DATAYIELD_FEED_DESTINATION": f"{folder}/out",
        "DATAYIELD_FEED_DUCKDB": f"{folder}/warehouse.db",
        "DATAYIELD_FEED_OPTIONS": " ".join(f"-o {option}" for option in options),
    }

    def airflow(*arguments):
        outcome = subprocess.run(
            ["airflow", *arguments],
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert outcome.returncode == 0, outcome.stdout + outcome.stderr

    airflow("db", "migrate")
    for is_full, runs in [(False, 3), (True, 6)]:
        airflow(
            "dags",
            "test",
            "datayield_feed",
            "--conf",
            json.dumps({"full_refresh": is_full}),
        )
        assert len(list(Path(folder).glob("out/feed/_manifests/*.json"))) == runs
        with duckdb.connect(f"{folder}/warehouse.db") as warehouse:
            query = "SELECT body->>'seller', count(DISTINCT label), count(*) FROM http_response GROUP BY 1"
            assert warehouse.execute(query).fetchall() == [
                ("[PERSON]", ENDPOINTS, ENDPOINTS)
            ]
    print(f"Airflow loaded {ENDPOINTS} responses from 3 shards, twice")
