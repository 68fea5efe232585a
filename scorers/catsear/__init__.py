"""The paper's method: three sources under the Super Classifier."""
