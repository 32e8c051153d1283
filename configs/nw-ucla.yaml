# NW-UCLA is tested from a camera that training never sees, so views are varied more than usual.
face_forward: true
turn: 1.0
rotation: 0.5
