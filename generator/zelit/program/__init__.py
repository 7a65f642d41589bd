"""A case as a list of typed steps, and the model that says what each must show. Private.

`steps/` has the steps, by kind of object, each with its rule. `model.Model` takes them one at a
time, refuses those that the rules forbid, and records what the ledger must show for the others.
"""
