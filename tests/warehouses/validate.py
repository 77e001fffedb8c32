"""Reads `[schema, rows]` as JSON, and prints for each row whether the schema accepts it."""

import json
import sys

from jsonschema import Draft202012Validator, validators

schema, rows = json.load(sys.stdin)
assert validators.validator_for(schema, default=None) is Draft202012Validator
Draft202012Validator.check_schema(schema)
validator = Draft202012Validator(schema)
print(json.dumps([validator.is_valid(row) for row in rows]))
