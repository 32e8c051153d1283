"""The pooled training data of the default weights: everything on 13 joints, in 3D with y up, at 30 fps.

`labels` and `kinds` are the tables of what to gather. `mocap`, `recorded`, `synthetic`, `grafts`, `footage` and
`stills` give `Motion`s, which `pool` weighs and stores. `choosing` and `calibration` use a first round's network.
"""
