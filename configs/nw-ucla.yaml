# NW-UCLA is tested from a camera that training never sees, so views are varied more than usual.
face_forward: true
turn: 1.0
rotation: 0.5
joint_noise: 0.08
speed: 0.5
# Most of the training is on every performer.
steps: 1500
refit: 3
