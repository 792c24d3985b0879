"""The plans of many files become one set of curves, and each patient's plans are looked at together."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from riskcore.base.notices import Notice
from riskcore.data.curves.curve import Curve
from riskcore.data.curves.curve_set import CurveKey, CurveSet
from riskcore.data.dose.findings import numbered
from riskcore.data.dose.options import DoseOptions, is_phase

#: A whole course seldom gives so few Gy, in fractions of at most so many Gy.
_BOOST_GY, _BOOST_FRACTION_GY = 20, 2.7


@dataclass
class Gathering:
    options: DoseOptions
    #: By patient, plan and structure.
    _curves: dict[str, dict[str, dict[str, Curve]]] = field(default_factory=lambda: defaultdict(dict))
    _notices: list[Notice] = field(default_factory=list)

    def add(self, sets: Iterable[CurveSet], notices: Iterable[Notice]) -> None:
        """Files of one plan are joined. If they differ on a structure, the later plan is numbered."""
        self._notices += notices
        for (patient, label), curves in (plan for each in sets for plan in each.plans().items()):
            for name in numbered(label):
                known = self._curves[patient].setdefault(name, {})
                if all(known.get(structure, curve) == curve for structure, curve in curves.items()):
                    known |= curves
                    break

    def finished(self) -> tuple[CurveSet, list[Notice]]:
        curves = {}
        for patient, plans in self._curves.items():
            if sum(is_phase(label, self.options.phases) for label in plans) > 1:
                self._notices.append(Notice.of("dose_doubt.curves_not_added", patient=patient))
            if len(plans) > 1:
                self._notices.append(
                    Notice.of("dose_doubt.several_plans", patient=patient, plans=list(plans))
                )
            for label, own in plans.items():
                self._notices += self._doubts(patient, label, next(iter(own.values())))
                for structure, curve in own.items():
                    curves[CurveKey(patient, label, structure)] = self._filled_in(curve)
        return CurveSet(curves), list(dict.fromkeys(self._notices))

    def _filled_in(self, curve: Curve) -> Curve:
        fractions = None if curve.summed_eqd2 else curve.fractions or self.options.fractions
        return replace(
            curve, fractions=fractions, prescription=curve.prescription or self.options.prescription
        )

    def _doubts(self, patient: str, plan: str, curve: Curve) -> Iterable[Notice]:
        for setting, stated, given in (
            ("number of fractions", curve.fractions, self.options.fractions),
            ("prescription", curve.prescription, self.options.prescription),
        ):
            if stated and given and abs(stated - given) > 0.005:
                yield Notice.of(
                    "dose_doubt.overruled", patient=patient, plan=plan or None, setting=setting, stated=stated
                )
        dose, fractions = curve.prescription, curve.fractions
        small = dose and fractions and dose <= min(_BOOST_GY, fractions * _BOOST_FRACTION_GY)
        if not curve.summed_eqd2 and (small or is_phase(plan, ["boost*"])):
            yield Notice.of("dose_doubt.boost", patient=patient, plan=plan or None, prescription=dose)
