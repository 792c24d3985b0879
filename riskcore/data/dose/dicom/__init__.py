"""DICOM-RT files are linked by their UIDs, and a dose grid is sampled inside each structure."""
