"""What a fit means: scores, inference, the landscape, the worked step and the coach."""
