"""Random performances of actions, made from joint angles. `tools.corpus.synthetic` gathers them.

Angles are in radians, as `stgcn.figure.body` defines them; lengths are in metres and times in seconds. The ranges are
not measured from people. All performances draw on one stream of random numbers, so adding or reordering a draw changes
every clip after it.
"""
