# The built-in layouts, in the format of a user's own (docs/datasets.md). Bones are "child: parent".
# Their anatomy is that of their joints, which joints.yaml states.
body13:
  joints: [head, left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist, right_wrist, left_hip, right_hip,
           left_knee, right_knee, left_ankle, right_ankle]
  bones: &body13
    <<: &limbs
      {left_elbow: left_shoulder, right_elbow: right_shoulder, left_wrist: left_elbow, right_wrist: right_elbow,
       left_knee: left_hip, right_knee: right_hip, left_ankle: left_knee, right_ankle: right_knee}
    left_shoulder: head
    right_shoulder: head
    left_hip: left_shoulder
    right_hip: right_shoulder
penn13:
  joints: [head, right_shoulder, left_shoulder, right_elbow, left_elbow, right_wrist, left_wrist, right_hip, left_hip,
           right_knee, left_knee, right_ankle, left_ankle]
  bones: *body13
coco17:
  joints: [nose, left_eye, right_eye, left_ear, right_ear, left_shoulder, right_shoulder, left_elbow, right_elbow,
           left_wrist, right_wrist, left_hip, right_hip, left_knee, right_knee, left_ankle, right_ankle]
  bones: &coco17
    {<<: *body13, left_shoulder: nose, right_shoulder: nose, left_eye: nose, right_eye: nose, left_ear: left_eye,
     right_ear: right_eye}
blazepose33:
  joints: [nose, left_eye_inner, left_eye, left_eye_outer, right_eye_inner, right_eye, right_eye_outer, left_ear,
           right_ear, left_mouth, right_mouth, left_shoulder, right_shoulder, left_elbow, right_elbow, left_wrist,
           right_wrist, left_pinky, right_pinky, left_index, right_index, left_thumb, right_thumb, left_hip, right_hip,
           left_knee, right_knee, left_ankle, right_ankle, left_heel, right_heel, left_foot, right_foot]
  bones:
    {<<: *coco17, left_eye_inner: left_eye, left_eye_outer: left_eye, right_eye_inner: right_eye,
     right_eye_outer: right_eye, left_mouth: nose, right_mouth: nose, left_pinky: left_wrist, right_pinky: right_wrist,
     left_index: left_wrist, right_index: right_wrist, left_thumb: left_wrist, right_thumb: right_wrist,
     left_heel: left_ankle, right_heel: right_ankle, left_foot: left_ankle, right_foot: right_ankle}
openpose18:
  joints: [nose, neck, right_shoulder, right_elbow, right_wrist, left_shoulder, left_elbow, left_wrist, right_hip,
           right_knee, right_ankle, left_hip, left_knee, left_ankle, right_eye, left_eye, right_ear, left_ear]
  bones: &openpose18
    {<<: *coco17, nose: neck, left_shoulder: neck, right_shoulder: neck}
openpose25:
  joints: [nose, neck, right_shoulder, right_elbow, right_wrist, left_shoulder, left_elbow, left_wrist, pelvis,
           right_hip, right_knee, right_ankle, left_hip, left_knee, left_ankle, right_eye, left_eye, right_ear,
           left_ear, left_foot, left_small_toe, left_heel, right_foot, right_small_toe, right_heel]
  bones:
    {<<: *openpose18, pelvis: neck, left_hip: pelvis, right_hip: pelvis, left_foot: left_ankle,
     left_small_toe: left_foot, left_heel: left_ankle, right_foot: right_ankle, right_small_toe: right_foot,
     right_heel: right_ankle}
kinect20:
  joints: [pelvis, spine, neck, head, left_shoulder, left_elbow, left_wrist, left_hand, right_shoulder, right_elbow,
           right_wrist, right_hand, left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot]
  bones: &kinect20
    {<<: *limbs, pelvis: spine, spine: neck, head: neck, left_shoulder: neck, right_shoulder: neck, left_hip: pelvis,
     right_hip: pelvis, left_hand: left_wrist, right_hand: right_wrist, left_foot: left_ankle, right_foot: right_ankle}
utd20:
  joints: [head, neck, spine, pelvis, left_shoulder, left_elbow, left_wrist, left_hand, right_shoulder, right_elbow,
           right_wrist, right_hand, left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee, right_ankle,
           right_foot]
  bones: *kinect20
ntu25: # `neck` is between the shoulders in every layout; Kinect's own "neck" is `upper_neck`
  joints: [pelvis, spine, upper_neck, head, left_shoulder, left_elbow, left_wrist, left_hand, right_shoulder,
           right_elbow, right_wrist, right_hand, left_hip, left_knee, left_ankle, left_foot, right_hip, right_knee,
           right_ankle, right_foot, neck, left_hand_tip, left_thumb, right_hand_tip, right_thumb]
  bones:
    {<<: *kinect20, upper_neck: neck, head: upper_neck, left_hand_tip: left_thumb, left_thumb: left_hand,
     right_hand_tip: right_thumb, right_thumb: right_hand}
sbu15:
  joints: [head, neck, spine, left_shoulder, left_elbow, left_wrist, right_shoulder, right_elbow, right_wrist, left_hip,
           left_knee, left_ankle, right_hip, right_knee, right_ankle]
  bones: &sbu15
    {<<: *limbs, head: neck, spine: neck, left_shoulder: neck, right_shoulder: neck, left_hip: spine, right_hip: spine}
mpi15: # OpenPose's MPI model: the same joints as sbu15, with the right side first
  joints: [head, neck, right_shoulder, right_elbow, right_wrist, left_shoulder, left_elbow, left_wrist, right_hip,
           right_knee, right_ankle, left_hip, left_knee, left_ankle, spine]
  bones: *sbu15
h36m17: # Human3.6M's, which most lifters from 2D to 3D give
  joints: [pelvis, right_hip, right_knee, right_ankle, left_hip, left_knee, left_ankle, spine, neck, upper_neck, head,
           left_shoulder, left_elbow, left_wrist, right_shoulder, right_elbow, right_wrist]
  bones:
    {<<: *sbu15, pelvis: spine, left_hip: pelvis, right_hip: pelvis, upper_neck: neck, head: upper_neck}
