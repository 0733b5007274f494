"""These are the cards and controls that the stages share. Each shows a workspace, and none knows another."""
