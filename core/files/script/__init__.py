"""A run as a NumPy script or notebook that repeats it without Descent Lab."""

from core.files.script.writing import write_notebook, write_script

__all__ = ["write_notebook", "write_script"]
