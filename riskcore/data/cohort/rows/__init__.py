"""Tables with several rows a patient that are no visits: intervals of follow-up, and stacked imputations."""
