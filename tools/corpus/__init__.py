"""The pooled training data of the default weights: everything on 13 joints, in 3D with y up, at 30 fps.

`labels` is the table of what to gather. `mocap`, `recorded`, `synthetic` and `grafts` each read it and give `Motion`s,
which `pool` splits, weighs and stores.
"""
