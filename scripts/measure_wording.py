"""Scores how `profile` reads labelled targets, or how the preflight judges labelled criteria.

A line of a targets file is
{"text", "characteristic", "figures": [{"metrics", "bound", "value", "about", "optional"}]},
where `metrics` lists each name that is right and `about` is "whole" for the whole product.
A line of a criteria file is {"subjective", "criterion_text", "pass_condition", "fail_condition"}.
"""

import argparse
import json
import math
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from corpus import BARE_ENVIRONMENT

Json = dict[str, Any]
# For these, a figure with no scope is compared with those of every part of the product.
PRODUCT_WIDE = ("latency", "availability", "throughput", "concurrency", "error_rate", "coverage")


def run(binary: Path, arguments: list[str], files: dict[str, str]) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {".git/HEAD": "", **files}.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        command = [str(binary), *arguments, "--format", "json"]
        done = subprocess.run(
            command, cwd=folder, env=BARE_ENVIRONMENT, capture_output=True, check=False
        )
    report: Json = json.loads(done.stdout)
    return report


def fits(read: Json, figure: Json) -> bool:
    metric = "throughput" if read["metric"] == "rate_limit" else read["metric"]
    is_too_wide = (
        metric.startswith(PRODUCT_WIDE) and not read["scope"] and figure["about"] != "whole"
    )
    tolerance = 1e-4 if metric == "availability" else 5e-3
    return (
        metric in figure["metrics"]
        and read["bound"] == figure["bound"]
        and math.isclose(read["value"], figure["value"], rel_tol=tolerance)
        and not is_too_wide
    )


def score_target(binary: Path, target: Json) -> tuple[str, object]:
    """It is wrong if any figure read is not in the labels, and right if none is left unread."""
    profile = {"characteristics": {target["characteristic"]: {"target": target["text"]}}}
    files = {
        "specification/quality-profile.yaml": json.dumps(profile, ensure_ascii=False),
        "user-provided/project-profile.yaml": "",
        "scope/scope.yaml": "",
        "scope/epics/.keep": "",
        "architecture/systems-inventory/.keep": "",
    }
    found, figures = run(binary, ["profile", "."], files)["quantities"], target["figures"]
    shown = [(read["metric"], read["bound"], read["value"], read["scope"]) for read in found]
    if not all(any(fits(read, figure) for figure in figures) for read in found):
        return "wrong", shown
    needed = [figure for figure in figures if not figure.get("optional")]
    if found and all(any(fits(read, figure) for read in found) for figure in needed):
        return "right", shown
    return "not judged", shown


def score_criterion(binary: Path, criterion: Json) -> tuple[str, object]:
    acceptance = json.dumps({"acceptance_criteria": [criterion]})
    arguments = ["check", "--select", "PREFLIGHT-SUBJECTIVE-CRITERION"]
    findings = run(binary, arguments, {"idea/PREFLIGHT_ACCEPTANCE.json": acceptance})["findings"]
    kind = "subjective" if criterion["subjective"] else "sound"
    outcome = "came back" if findings else "passed"
    return f"{kind}, {outcome}", [finding["message"] for finding in findings]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("labels", type=Path, help="a file with one JSON object on each line")
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for line in options.labels.read_text().splitlines():
        item = json.loads(line)
        score = score_target if "figures" in item else score_criterion
        outcome, detail = score(options.binary.resolve(), item)
        counts[outcome] += 1
        if options.misses and outcome not in ("right", "subjective, came back", "sound, passed"):
            print(f"{outcome}: {line}\n    {detail}")
    for outcome, count in sorted(counts.items()):
        print(f"{count:4} {outcome}")


if __name__ == "__main__":
    main()
