# NTU RGB+D 120. Choose the split with --protocol. Accuracy with these settings has not been measured.
size: base
frames: 64
batch: 128
epochs: 100
learning_rate: 0.003
face_forward: true
rotation: 0.3
turn: 0.3
validation: 0.05
refit: 0
