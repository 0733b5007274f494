"""Data: what have I got, and what will be used?"""
