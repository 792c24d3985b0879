"""The command that turns treatment plans and their exports into dose metrics."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from riskcore.actions.dose import measure_doses, read_plans
from riskcore.base.errors import RiskcoreError
from riskcore.cli import options, output
from riskcore.data.cohort import to_csv
from riskcore.data.dose import DoseOptions, Plans
from riskcore.data.dose.options import DoseUnit

#: Curves are kept in single precision, so further decimals would be noise.
_DECIMALS = 5


def given_plans(paths: list[Path] | None, settings: str | None, jobs: int | None = None) -> Plans | None:
    """What another command's --dose and --dose-options give."""
    chosen = DoseOptions.of(options.json_object(settings, "--dose-options"))
    if settings and not paths:
        raise RiskcoreError("--dose-options says how plans are read. Give those with --dose.")
    return read_plans(paths, chosen, jobs, output.ProgressLines()) if paths else None


def dose(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Files, folders or ZIPs.")],
    metric: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="Such as Mean[Gy], D2cc[Gy], V20Gy[%] or gEUD4[Gy]. By default, a spread."
        ),
    ] = None,
    prescription: Annotated[
        float | None, Option(metavar="GY", help="What 100% is, for relative doses that do not say.")
    ] = None,
    fractions: Annotated[int | None, Option(metavar="N", help="For plans that do not say.")] = None,
    alpha_beta: Annotated[float | None, Option(metavar="GY", help="Give every metric as EQD2.")] = None,
    phase: Annotated[
        list[str] | None,
        Option(metavar="PLAN", help="Add up each patient's plans with these labels. * stands for any text."),
    ] = None,
    dose_unit: Annotated[DoseUnit | None, Option(help="For tables that do not say.")] = None,
    encoding: options.Encoding = None,
    jobs: options.Jobs = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write the table as CSV.")] = None,
    as_json: options.Json = False,
) -> None:
    """Give dose metrics from DICOM-RT files, Eclipse exports or tables of dose-volume curves."""
    if out and out.exists() and any(path.exists() and out.samefile(path) for path in paths):
        raise RiskcoreError(
            f'"{out}" is a file being read, and would be lost. Choose another name for --out.'
        )
    settings = DoseOptions(
        prescription=prescription,
        fractions=fractions,
        alpha_beta=alpha_beta,
        phases=tuple(phase or ()),
        dose_unit=dose_unit,
        encoding=encoding,
        metrics=tuple(metric or ()),
    )
    doses = measure_doses(read_plans(paths, settings, jobs, output.ProgressLines()))
    table = doses.table.round(_DECIMALS)
    output.print_notices(doses.notices)
    if out:
        output.save(out, to_csv(table))
    if as_json:
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        fixed = ("patient", "plan", "structure", "volume_cc")
        curves = [{key: row.pop(key) for key in fixed} | {"metrics": row} for row in rows]
        output.print_json({"curves": curves, "notices": output.notices_json(doses.notices)})
    elif not out:
        output.say(table.to_string(index=False, float_format="{:.2f}".format, na_rep="-"))
