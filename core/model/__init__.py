"""A table and its settings become a design matrix here, and a set of parameters becomes a model.

Start at design.py, which takes the steps in order. One-hot encoding is in features.py, polynomial terms are
in terms.py, the design matrix is in rows.py, and collinear terms are found in redundancy.py.
"""
