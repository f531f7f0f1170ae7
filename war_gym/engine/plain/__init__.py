"""A short cut for the commonest steps of `stepping`, in the two-seat shape.

A group of 32 games goes through each stage together: their numbers in columns, and their cards in
loops so short that the processor overlaps the turns. Sets of the group's members are bit masks.
"""
