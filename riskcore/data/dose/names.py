"""One name for the many that planners give a structure. These are proposals, for a user to confirm."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

#: The structure of a table that names none.
UNNAMED = "Structure"
#: Names after TG-263, each with its other spellings in lower case and without spaces.
_ORGANS = {
    "Bladder": "urinarybladder blase harnblase vejiga vessie",
    "Body": "external",
    "Bone_Mandible": "mandible mandibula jaw unterkiefer",
    "Bowel_Small": "smallbowel smallintestine",
    "BrachialPlex": "brachialplexus plexusbrachialis",
    "Brain": "",
    "Brainstem": "hirnstamm",
    "Breast": "mamma",
    "Cavity_Oral": "oralcavity",
    "Chestwall": "",
    "Cochlea": "",
    "Duodenum": "",
    "Esophagus": "oesophagus osophagus esofago",
    "Eye": "",
    "Femur_Head": "femoralhead femhead headoffemur",
    "Glnd_Submand": "submandibular submandibulargland submand smg",
    "Glnd_Thyroid": "thyroid thyroidgland",
    "Heart": "herz corazon coeur",
    "Kidney": "niere rinon",
    "Kidneys": "bothkidneys",
    "Larynx": "",
    "Lens": "",
    "Liver": "leber higado",
    "Lung": "lunge pulmon poumon",
    "Lungs": "bothlungs totallung lungtotal lungboth lungsboth",
    "OpticChiasm": "chiasm chiasma",
    "OpticNrv": "opticnerve",
    "Ovary": "",
    "Parotid": "parotidgland parotis parotida",
    "Parotids": "bothparotids",
    "PenileBulb": "",
    "Rectum": "rektum recto",
    "SpinalCord": "cord myelon ruckenmark spinalcanal",
    "Stomach": "magen",
    "Trachea": "",
}
_KNOWN = {
    spelling: name
    for name, others in _ORGANS.items()
    for spelling in (name.replace("_", "").lower(), *others.split())
}
_SIDE_WORDS = {
    "L": "l lt left li links izq izquierdo izquierda gauche",
    "R": "r rt right re rechts der derecho derecha droit droite",
    "Ipsi": "ipsi ipsilateral",
    "Contra": "contra contralateral",
}
_SIDES = {word: side for side, words in _SIDE_WORDS.items() for word in words.split()}


def propose_names(plans: Iterable[Collection[str]]) -> dict[str, str]:
    """A proposal for each name, from the structures' names in each plan.

    Names get one proposal only if they differ in spelling alone, never by likeness. So a side, a number, a
    margin or a subtraction keeps structures apart. Two structures of one plan never get the same proposal.

    >>> propose_names([["Lt Lung", "Lungs-GTV"], ["LUNG_L", "Lungs"]])
    {'Lt Lung': 'Lung_L', 'Lungs-GTV': 'Lungs-GTV', 'LUNG_L': 'Lung_L', 'Lungs': 'Lungs'}
    """
    holders: dict[str, set[int]] = {}
    for position, names in enumerate(plans):
        for name in names:
            holders.setdefault(name, set()).add(position)
    meanings = {name: _meaning(name) for name in holders}

    def precedence(name: str) -> tuple[bool, bool, int, str]:
        """The standard spelling, then the commonest. A canal stands in only for an absent cord."""
        return name != meanings[name][1], "canal" in name.lower(), -len(holders[name]), name

    proposals, spelt = {}, dict[tuple[str, ...], str]()
    taken: dict[str, set[int]] = {}
    for name in sorted(holders, key=precedence):
        key, standard = meanings[name]
        proposal = spelt.setdefault(key, standard or name)
        if holders[name] & taken.get(proposal, set()):
            proposal = name
        taken.setdefault(proposal, set()).update(holders[name])
        proposals[name] = proposal
    return {name: proposals[name] for name in holders}


def find_structure(wanted: str, names: Collection[str]) -> str | None:
    """The name itself, the only one that differs from it in spelling alone, or a lone unnamed curve."""
    if wanted in names:
        return wanted
    alike = [name for name in names if _meaning(name)[0] == _meaning(wanted)[0]]
    # A canal stands in only for an absent cord, and a cord never for the canal.
    alike = [name for name in alike if ("canal" in name.lower()) == ("canal" in wanted.lower())] or [
        name for name in alike if "canal" in name.lower()
    ]
    return alike[0] if len(alike) == 1 else UNNAMED if list(names) == [UNNAMED] else None


@lru_cache(maxsize=10_000)
def _meaning(name: str) -> tuple[tuple[str, ...], str | None]:
    """What all its spellings share, and its standard name if it is a known organ."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    plain = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=\b[LR])(?=[A-Z][a-z])", " ", plain).lower()
    words = re.findall(r"[^\W\d_]+|\d+(?:[.,]\d+)?|[^\w\s().\[\]]", plain)
    side = ""
    # Only at either end, and only one. "L5" is a vertebra.
    ends = {at for at in (0, len(words) - 1) if len(words) > 1 and words[at] in _SIDES}
    if len(ends) == 1 and not (0 in ends and words[1][0].isdigit()):
        at = ends.pop()
        side = _SIDES[words.pop(at)]
        if words[-1 if at else 0] == "-":
            words.pop(-1 if at else 0)
    joined = "".join(word for word in words if word != "-")
    if not side and joined not in _KNOWN and joined[:1] in ("l", "r") and joined[1:] in _KNOWN:
        side, joined = _SIDES[joined[0]], joined[1:]
    if joined in _KNOWN:
        standard = "_".join(filter(None, (_KNOWN[joined], side)))
        return (standard,), standard
    return (
        side,
        *re.findall(r"[^\W\d_]+|\S+", re.sub(r"(?<=[^\W\d]) (?=[^\W\d])", "", " ".join(words))),
    ), None
