"""What is chosen for the user: the method, the rates and the step limits. Never by a clock."""
