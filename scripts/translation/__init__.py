"""Keeping the catalogues in resources/locale true to the source."""
