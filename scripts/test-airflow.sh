#!/usr/bin/env bash
# Runs scripts/airflow/datayield_feed.py on real Airflow, which it installs from PyPI into the build
# folder, over three shards and into DuckDB.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/target/airflow
scripts/apt-install.sh python3-venv
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check apache-airflow==3.4.1 duckdb==2.0.1
cargo build --quiet --locked
PATH=$tools/bin:$(realpath "${CARGO_TARGET_DIR:-target}/debug"):$PATH python3 -B tests/airflow/run_dag.py
