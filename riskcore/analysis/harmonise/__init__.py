"""The one step through which every later file comes: a list, a plan, a validation, an update, a rival's."""
