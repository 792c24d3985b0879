"""The estimators that scikit-learn lacks, or has only in a slower form."""
