"""Score dimex and its peers against the shapes of real runs."""
