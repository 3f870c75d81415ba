"""Runs jobs, each in a process of its own, and prints a Markdown table."""

import argparse
import json
import multiprocessing
import re
import sys
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import all_jobs, measure


def seconds(value):
    return f"{value:.3g} s" if value >= 0.1 else f"{value * 1e3:.3g} ms"


def row(job, found):
    cells = [job.name, seconds(found["ours"]), "", "", f"{job.target:g}×" if job.target else ""]
    if found["peers"]:
        peer = min(found["peers"], key=found["peers"].get)
        ratio = found["peers"][peer] / found["ours"]
        cells[2] = f"{peer} {seconds(found['peers'][peer])}"
        cells[3] = f"{ratio:.3g}×" + (" (short)" if job.target and ratio < job.target else "")
    wrong = [peer for peer, agreed in found["agreed"].items() if not agreed]
    answers = f"DIFFER from {', '.join(wrong)}" if wrong else "agree" if found["agreed"] else ""
    return f"| {' | '.join(cells)} | {found['peak'] / 1e6:,.0f} MB | {answers} |"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="run the jobs that match this regex")
    parser.add_argument("--list", action="store_true", help="only list the jobs")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--log", help="append every contestant's time to this file, as JSON lines")
    options = parser.parse_args()
    chosen = [job for name, job in all_jobs().items() if re.search(options.pattern, name)]
    if options.list or not chosen:
        print("\n".join(job.name for job in chosen) or "no job matches; see --list")
        return int(not chosen)
    print(
        "| Job | Ours | Fastest peer | Ratio | Target | Our peak | Answers |\n" + "|---" * 7 + "|"
    )
    status = 0
    for job in chosen:
        try:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                found = pool.submit(measure, job.name, not options.alone).result()
        except FileNotFoundError as error:
            print(f"skipped {job.name}: {error}", file=sys.stderr)
            continue
        status |= not all(found["agreed"].values())
        print(row(job, found), flush=True)
        if options.log:
            with open(options.log, "a") as log:
                print(json.dumps({"job": job.name, "target": job.target, **found}), file=log)
    return status


if __name__ == "__main__":
    sys.exit(main())
