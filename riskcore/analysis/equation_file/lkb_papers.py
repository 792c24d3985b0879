"""Published LKB models, as starting points for typing one. Their figures are from the papers' abstracts."""

from riskcore.analysis.equation_file.typed import TypedEquation

CHECK = (
    "These figures were taken from the paper’s abstract, and not from the paper. Check them against it, with"
    " its outcome, its structure and its α/β, before any patient’s risk is read."
)
PAPERS = (
    TypedEquation(
        kind="lkb",
        name="Late rectal toxicity (QUANTEC)",
        event_words="late rectal toxicity of grade 2 or more, or bleeding",
        source="QUANTEC; doi 10.1016/j.ijrobp.2009.03.078",
        structure="Rectum",
        n="0.09",
        m="0.13",
        td50="76.9",
        alpha_beta="3",
    ),
    TypedEquation(
        kind="lkb",
        name="Parotid flow (Dijkema 2010)",
        event_words="a parotid flow under 25%",
        by_when="at one year",
        source="Dijkema 2010; PubMed 20056347",
        structure="Parotid",
        n="1",
        m="0.40",
        td50="39.9",
    ),
    TypedEquation(
        kind="lkb",
        name="Radiation pneumonitis (Seppenwoolde 2003)",
        event_words="radiation pneumonitis",
        source="Seppenwoolde 2003; PubMed 12573760",
        structure="Lungs",
        n="1",
        m="0.37",
        td50="30.8",
        alpha_beta="3",
    ),
)
#: The fields that a starting point fills in.
FILLED = ("name", "event_words", "by_when", "source", "structure", "n", "m", "td50", "alpha_beta")
