"""Check the simplifier and the prover against Z3."""
