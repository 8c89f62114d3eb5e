"""What survives of Lee's conclusions under other conventions, and of the heat's bias at the discount."""
