"""Small synthetic plans whose doses are known without any sampling."""

import numpy as np

from riskcore.data.cohort import Upload
from riskcore.data.dose import DoseOptions, read_curves
from riskcore.data.dose.dicom.synthetic import SyntheticPlan, dicom_file


def box(x=(-10, 10), y=(-10, 10), z=(-4, -2, 0, 2, 4)):
    return [
        np.array([(x[0], y[0], at), (x[1], y[0], at), (x[1], y[1], at), (x[0], y[1], at)], float) for at in z
    ]


def plan(patient="p1", gy=60.0, **settings):
    """The dose rises through `gy` at the origin, by 1% of that a mm in x. The box there is 4 cc."""
    usual = {
        "structures": {"Heart": box()},
        "dose": lambda x, y, z: gy * (1 + x / 100),
        "prescription": gy,
        "reach": (20, 20, 20),
        "voxel": (4, 4, 4),
    }
    return SyntheticPlan(patient, **usual | settings)


def files(*datasets):
    return [dicom_file(f"{id(dataset)}", dataset) for dataset in datasets]


def text(content, name="p1.csv", encoding="utf-8"):
    return [Upload(name, content.encode(encoding))]


def read(sources, **options):
    return read_curves(sources, DoseOptions(**options), jobs=1)


def only(sources, **options):
    (curve,) = read(sources, **options)[0].values()
    return curve


def said(notices, entry):
    (message,) = (notice.message for notice in notices if notice.entry == entry)
    return message


def left_out(sources, cause, **options):
    """The message, where nothing was read."""
    curves, notices = read(sources, **options)
    assert not curves
    return said(notices, f"dose_left_out.{cause}")
