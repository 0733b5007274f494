"""Predictions for every row of a file."""

from core.files.predictions.writing import PredictedFile, input_names, predict_file

__all__ = ["PredictedFile", "input_names", "predict_file"]
