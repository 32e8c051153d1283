# The network of Yan, Xiong and Lin 2018: nine blocks, three spatial partitions with edge importance, joints only.
# It is trained with this project's normalisation and recipe, and 100 frames as in MMAction2.
block: classic
widths: [64, 64, 64, 128, 128, 128, 256, 256, 256]
graph: spatial
learn: [importance]
inputs: [joints]
frames: 100
dropout: 0.5
