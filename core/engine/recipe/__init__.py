"""How any row becomes a model's terms and target, once that has been learned."""
