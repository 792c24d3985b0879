"""How a model does in other places and at later times, for the Evidence page and the report alike."""
