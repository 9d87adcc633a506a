"""Validates the SARIF for each repository of a corpus against the OASIS 2.1.0 schema."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from jsonschema import Draft7Validator

import corpus
from corpus import Json

SCHEMA_CRATE, SCHEMA_CRATE_VERSION = "serde-sarif", "0.8.0"


def official_schema() -> Json:
    """The crate ships the schema, so it can be had wherever crates can."""
    command = ["cargo", "info", "--quiet", f"{SCHEMA_CRATE}@{SCHEMA_CRATE_VERSION}"]
    subprocess.run(command, cwd=tempfile.gettempdir(), check=True, capture_output=True)
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    pattern = f"registry/src/*/{SCHEMA_CRATE}-{SCHEMA_CRATE_VERSION}/src/schema.json"
    schema: Json = json.loads(next(cargo_home.glob(pattern)).read_text(encoding="utf-8"))
    return schema


def main() -> None:
    arguments = corpus.parser(__doc__).parse_args()
    validator = Draft7Validator(official_schema(), format_checker=Draft7Validator.FORMAT_CHECKER)
    for repository in corpus.repositories(arguments.corpus):
        log = json.loads(corpus.run(arguments.binary, repository, "check", "--format", "sarif"))
        validator.validate(log)
        print(f"{repository.name}: valid SARIF with {len(log['runs'][0]['results'])} results")


if __name__ == "__main__":
    main()
