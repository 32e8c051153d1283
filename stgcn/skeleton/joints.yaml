# What each of the usual joint names means, without its side. A layout that uses these names need not state its anatomy.
#   part:      the body part; arms and legs also take the joint's side
#   groups:    the groups of `Anatomy` that it belongs to
#   place:     where diagrams draw the left one, on a figure from -1 to 1 with y down
#   made_from: for a layout that lacks the joint, the first of these sets that it has is averaged
#   at_least:  the share of that set which must be seen; by default all of it
head: {part: head, groups: [head, face], place: [0, -0.85], made_from: [[nose, left_ear, right_ear], [nose]], at_least: 0.3}
nose: {part: head, groups: [head, face], place: [0, -0.8]}
eye: {part: head, groups: [face], place: [0.14, -0.95]}
eye_inner: {part: head, groups: [face], place: [0.06, -1.0]}
eye_outer: {part: head, groups: [face], place: [0.24, -1.0]}
ear: {part: head, groups: [face], place: [0.33, -0.86]}
mouth: {part: head, groups: [face], place: [0.1, -0.68]}
upper_neck: {part: head, groups: [face], place: [0, -0.68], made_from: [[left_shoulder, right_shoulder, left_ear, right_ear]], at_least: 0.75}

neck: {part: torso, place: [0, -0.52], made_from: [[left_shoulder, right_shoulder]], at_least: 0.5}
shoulder: {part: torso, groups: [shoulders, centre], place: [0.27, -0.5]}
spine: {part: torso, place: [0, -0.22], made_from: [[left_shoulder, right_shoulder, left_hip, right_hip]], at_least: 0.75}
pelvis: {part: torso, place: [0, 0.02], made_from: [[left_hip, right_hip]], at_least: 0.5}
hip: {part: torso, groups: [hips], place: [0.17, 0.12]}

elbow: {part: arm, groups: [arms], place: [0.47, -0.2]}
wrist: {part: arm, groups: [arms, extremities], place: [0.6, 0.08]}
hand: {part: arm, groups: [arms, extremities], place: [0.68, 0.24], made_from: [[index, pinky]], at_least: 0.5}
hand_tip: {part: arm, groups: [arms, extremities], place: [0.76, 0.4]}
thumb: {part: arm, groups: [arms], place: [0.53, 0.36]}
index: {part: arm, groups: [arms], place: [0.7, 0.33]}
pinky: {part: arm, groups: [arms], place: [0.8, 0.2]}

knee: {part: leg, groups: [legs, knees], place: [0.22, 0.48]}
ankle: {part: leg, groups: [legs, extremities], place: [0.25, 0.8]}
foot: {part: leg, groups: [legs, extremities], place: [0.36, 0.95]}
heel: {part: leg, groups: [legs], place: [0.14, 0.93]}
toe: {part: leg, groups: [legs], place: [0.44, 0.92]}
small_toe: {part: leg, groups: [legs], place: [0.52, 0.86]}

# Whole parts, which are the nodes of a pooled graph.
torso: {part: torso, place: [0, -0.25]}
arm: {part: arm, groups: [arms], place: [0.6, -0.2]}
leg: {part: leg, groups: [legs], place: [0.3, 0.65]}
