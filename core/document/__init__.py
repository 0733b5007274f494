"""The user's work as one frozen value, and each change to it as a pure function."""
