"""Recording, statements, projections and proofs, over the store and the law."""
