# The shipped weights: python -m tools.build_weights DATA RUN
size: small
for_video: true
pretrained: false
open_set: false # the corpus has its own `unknown`
mirror: true
balance: 0 # the corpus weighs its own clips
steps: 20000 # of both rounds
batch: 128
optimizer: muon
learning_rate: 0.008
drop_path: 0
validation: 0
rotation: 0.15
scale: 0.2
speed: 0.3
