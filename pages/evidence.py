from riskcore.ui.access import open_study

open_study()
