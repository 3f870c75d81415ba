"""OPTICS (Ankerst, Breunig, Kriegel and Sander, 1999): rows in the order that density reaches them.

A visited row p *reaches* row q at max(core(p), key(p, q)). The walk starts at row 0 and always
visits the unvisited row with the least (reach, row). Of equal offers, the earliest stands.
"""
