"""Random performances of actions, made from joint angles. `tools.corpus.synthetic` gathers them.

Angles are in radians, as `stgcn.figure.body` defines them; lengths are in metres and times in seconds. The ranges are
not measured from people. Each action draws on its own stream of random numbers.
"""
