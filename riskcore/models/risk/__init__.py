"""The risk model: a patient becomes a risk, a range, reasons and warnings."""
