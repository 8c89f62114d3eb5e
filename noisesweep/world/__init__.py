"""Maps and Gymnasium environments, the transition tables they become, and exact solvers."""
