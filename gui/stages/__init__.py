"""Each of the stages Data, Train and Check lists its cards here, and says how they are arranged."""
