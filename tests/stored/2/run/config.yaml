rotation: 0.3
turn: 0.6
scale: 0.15
speed: 0.25
stutter: 1.0
joint_noise: 0.03
pose_faults: 0.0
for_video: false
sampling: whole_clip
seconds: 0.4
frames: 8
widths: [8, 16]
inputs: [joints, bones, motion]
block: fast
graph: anatomy
order: 3
learn: [free, clip]
aggregate: sum
pool_parts: false
pair_graph: false
embedding: trained
face_forward: false
dropout: 0.2
drop_path: 0.1
joints: auto
steps: 50
batch: 8
learning_rate: 0.01
weight_decay: 0.1
label_smoothing: 0.1
balance: 0.7
mirror: auto
validation: 0.12
refit: 0.4
spread_rounds: 3
pretrained: true
precision: auto
seed: 0
