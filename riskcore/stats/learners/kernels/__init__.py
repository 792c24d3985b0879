"""The compiled steps that several learners share."""
