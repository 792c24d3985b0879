"""What a risk model is, as numbers: its written equation, its effects, and risk against one input."""
