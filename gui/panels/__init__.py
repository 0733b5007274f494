"""The cards of a tab. Each shows a workspace and none knows another."""
