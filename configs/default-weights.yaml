# The shipped weights: python -m tools.build_weights DATA
size: small
for_video: true
pretrained: false
mirror: true
balance: 0 # the corpus weighs its own clips
steps: 5000
batch: 96
learning_rate: 0.004
validation: 0.04
refit: 0
