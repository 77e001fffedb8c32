#!/usr/bin/env bash
# Runs the tests that need DuckDB, fakesnow or Python's jsonschema, which it installs from PyPI
# into the build folder. Arguments go to the test program.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/target/warehouses
scripts/apt-install.sh python3-venv
python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check -r tests/warehouses/requirements.txt
TEST_WAREHOUSE_PYTHON=$tools/bin/python cargo test --test cli -- --ignored warehouses:: "$@"
