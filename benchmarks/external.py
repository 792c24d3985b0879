"""Default studies of two development cohorts, each scored once on its external cohort at 5 years.

Usage: python -m benchmarks.external
"""

import riskcore
from benchmarks.cohorts import FOLDER

PAIRS = (
    ("rotterdam_rfs", "gbsg_rfs", "recurrence or death"),
    ("bmj2022_development", "bmj2022_validation", "recurrence"),
)


def main() -> None:
    follow_up = {"time": "time_years", "censored": "censored", "horizons": (5,)}
    for development, external, event in PAIRS:
        study = riskcore.run_study(
            FOLDER / f"{development}.csv", outcome="event", event=event, follow_up=follow_up, jobs=1
        )
        found = study.validate(FOLDER / f"{external}.csv")
        print(f"\n{development} -> {external}: {found.patients:,} patients, {found.events:,} events")
        print(found.intervals.drop(columns="method").to_string(index=False, float_format="{:.4f}".format))
        for notice in found.notices:
            print(f"{notice.severity}: {notice.message}")


if __name__ == "__main__":
    main()
