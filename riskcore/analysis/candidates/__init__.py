"""The cost-sensitive classifiers of Aldraimli et al., which rank and flag patients but give no risk."""
