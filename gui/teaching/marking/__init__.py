"""Reading what students have handed in."""
