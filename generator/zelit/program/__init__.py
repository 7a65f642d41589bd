"""A case as a list of typed steps, and the model that says what each must show. Private."""
