"""Checks lines of the protocol against its schema: `validate.py SCHEMA LINES...`. It needs jsonschema."""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match


def main(schema_file: str, *line_files: str) -> None:
    schema = json.loads(Path(schema_file).read_bytes())
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)
    for file in line_files:
        lines = Path(file).read_bytes().splitlines()
        if not lines:
            sys.exit(f"{file}: there is no line to check")
        for number, line in enumerate(lines, 1):
            try:
                error = best_match(validator.iter_errors(json.loads(line)))
            except ValueError as cause:
                sys.exit(f"{file}:{number}: this is not JSON: {cause}")
            if error:
                sys.exit(f"{file}:{number}: {error.json_path}: {error.message}")
        print(f"{file}: {len(lines)} lines are valid")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
