"""The user's work is one frozen value, and each change to it is a pure function."""
