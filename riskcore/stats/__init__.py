"""Functions of arrays, which know no study."""
