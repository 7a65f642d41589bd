"""`zelit explore`: random programs that the model allows, and a small case for each failure.

`generation` deals programs, and `trials` runs them. `failures` says which have the same cause,
`known` which faults to steer round, and `shrinking` makes a program small. `exploration` puts
these together on all cores, and `results` keeps what they found.
"""
