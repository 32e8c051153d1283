"""The default weights' labels, each described once. `entries.py` says what the fields mean."""

import re

from stgcn.labels import UNKNOWN, label_key
from tools.corpus import finders
from tools.corpus.entries import Action, Grafts, Label, Role, Search
from tools.corpus.kinds import KINDS

# Words in a trial's description which mean that it shows no plain example, or shows other actions too.
_ACROBATIC = "flip|cartwheel|spin|danc|handstand|break|twist|roll|playground|climb|stair|ladder|uneven|ledge|slope"
_MIXED = "jump|hop|leap|skip|kick|punch|crawl|duck|pick|crouch|bent|dribble|throw|sit|wild|flamingo|moon|ball|drag"
_DANCE = "danc|salsa|charleston|lindy"

# Trials that several labels are cut from.
_SEAT = r"\bsit|chair"
_NOT_SEAT = "playground|pulls|kneel|climb"
_FLOOR = "get.* up|lay|lie ?(down|to)|tolie"
_NOT_FLOOR = "chair|stool|playground|playing|lay.up|swordplay"

# In the order of the network's outputs.
_ENTRIES = (
    Label(
        "standing",
        role=Role.POSTURE,
        mocap=[Search(finders.standing)],
        resembled_by="^(turn|smile|talk|chew)$|waiting in line",
        synthetic=300,
    ),
    Label(
        "sitting",  # also cut from the recordings of sitting down and standing up
        role=Role.POSTURE,
        mocap=[Search(finders.sitting, says=_SEAT, unless=_NOT_SEAT)],
        synthetic=300,
        grafts=Grafts(80, still_arms=True),
        resembled_by="padmasana|wall sit|l sits|butterfly",
    ),
    Label(
        "lying",
        role=Role.POSTURE,
        mocap=[
            Search(finders.lying, unless="swimming|stroke|butterfly|free style|salutation|yoga"),
            Search(finders.lying_down, says=_FLOOR, unless=_NOT_FLOOR),
        ],
        synthetic=300,
        footage={"yoga": ["shavasana"]},
        resembled_by="sleeping",
    ),
    Label(
        "walking",
        share=3.0,
        role=Role.GAIT,
        recorded={"utd-mhad": ["walk"], "nw-ucla": ["walk_around"]},
        mocap=[
            Search(
                finders.walking,
                says="walk|navigate|suitcase|march",
                unless=f"{_ACROBATIC}|{_MIXED}|run|jog",
                always="^walking, .*turning",
            )
        ],
        grafts=Grafts(400),
        footage={"hmdb51": ["walk"], "jhmdb": ["walk"], "ucf101": ["WalkingWithDog"]},
        resembled_by="marching|tiptoeing|parade|walking|pushing (cart|wheelchair)",
    ),
    Label(
        "running",
        share=3.0,
        role=Role.GAIT,
        recorded={"utd-mhad": ["jog"], "msr": ["jogging"]},
        segments={"Jog": finders.throughout},
        mocap=[
            Search(
                finders.running,
                says=r"\brun|jog|run(to|turn|back|with|stop)|torun|startrun|(tight|wide)turn",
                unless=f"{_ACROBATIC}|{_MIXED}",
            )
        ],
        synthetic=300,
        grafts=Grafts(100),
        footage={
            "hmdb51": ["run"],
            "jhmdb": ["run"],
            "kinetics": ["jogging", "running_on_treadmill"],
            "workouts": ["spot_jogging"],
        },
        resembled_by="running|high knee|fast feet|butt kicks|shuffle$|shuffles|hurdling",
    ),
    Label(
        "jumping",
        role=Role.EVENT,
        mocap=[Search(finders.jumps, says="jump|hop", unless=f"{_ACROBATIC}|jacks|kick|run|stool|chop|football|rain")],
        footage={"hmdb51": ["jump"], "jhmdb": ["jump"], "workouts": ["standing_jumps"]},
        resembled_by="jump|hops|bounds|frogs",
    ),
    Label(
        "jumping_jacks",
        repeats=True,
        recorded={"penn-action": ["jumping_jacks"]},
        segments={"JumpJack": finders.throughout},
        mocap=[Search(finders.jumping_jacks, says="jumping jacks")],
        synthetic=300,
        footage={"ucf101": ["JumpingJack"], "gym": ["jumping_jacks"], "workouts": ["jumping_jacks"]},
        resembled_by="jacks|aerobics",
    ),
    Label(
        "jump_rope",
        repeats=True,
        recorded={"penn-action": ["jump_rope"]},
        synthetic=300,
        footage={"ucf101": ["JumpRope"], "kinetics": ["skipping_rope"]},
    ),
    Label(
        "waving",
        share=1.5,
        recorded={"utd-mhad": ["wave"], "msr": ["high arm wave", "two hand wave"]},
        mocap=[Search(finders.waving, says="^wav")],
        synthetic=300,
        footage={"hmdb51": ["wave"], "jhmdb": ["wave"], "kinetics": ["waving_hand"]},
    ),
    Label(
        "clapping",
        recorded={"utd-mhad": ["clap"], "msr": ["hand clap"]},
        synthetic=300,
        footage={"hmdb51": ["clap"], "jhmdb": ["clap"], "kinetics": ["clapping", "applauding"]},
    ),
    Label(
        "punching",
        share=1.5,
        recorded={"utd-mhad": ["boxing"], "msr": ["forward punch", "side boxing"]},
        segments={"Box": finders.throughout},
        mocap=[Search(finders.punching, says="boxing|punch", unless="kick|,")],
        synthetic=300,
        footage={
            "hmdb51": ["punch"],
            "kinetics": ["punching_bag"],
            "ucf101": ["BoxingPunchingBag", "BoxingSpeedBag", "Punch"],
            "ut-interaction": ["punch"],
        },
        resembled_by="punching",
    ),
    Label(
        "kicking",
        share=2.0,
        role=Role.EVENT,
        recorded={"msr": ["forward kick", "side kick"]},
        mocap=[Search(finders.kicks, says="kick|geri", unless="flip|handstand|cartwheel|knee")],
        synthetic=300,
        footage={
            "hmdb51": ["kick", "kick_ball"],
            "jhmdb": ["kick_ball"],
            "kinetics": ["drop_kicking", "high_kick", "side_kick", "kicking_soccer_ball"],
            "ucf101": ["SoccerPenalty"],
            "ut-interaction": ["kick"],
            "workouts": ["side_kicks"],
        },
        resembled_by="kicking|turning kicks|side leg raises|soccer",
    ),
    Label(
        "throwing",
        role=Role.EVENT,
        recorded={
            "penn-action": ["baseball_pitch"],
            "utd-mhad": ["throw"],
            "nw-ucla": ["throw"],
            "msr": ["high throw"],
        },
        mocap=[Search(finders.throws, says="throw|baseball pitch", unless=",.*,|basketball|thrown|slap")],
        footage={
            "hmdb51": ["throw"],
            "jhmdb": ["throw"],
            "kinetics": ["javelin_throw", "throwing_ball"],
            "ucf101": ["BaseballPitch", "JavelinThrow"],
        },
        resembled_by="throw|shot ?put|cricket ?bowling|passing",
    ),
    Label(
        "bending",
        role=Role.EVENT,
        recorded={"nw-ucla": ["pick_up_one_hand", "pick_up_two_hands"], "msr": ["bend"]},
        segments={"ToeTouchOneHand": finders.bends, "ToeTouchTwoHands": finders.bends},
        mocap=[Search(finders.bends, says="pick|bend|deposit|lift|placing", unless="stretch|dance")],
        synthetic=300,
        footage={"hmdb51": ["pick"], "jhmdb": ["pick"]},
        resembled_by="forward fold|deadlift|rdl|hamstring|inchworm",
    ),
    Label(
        "sitting_down",
        role=Role.EVENT,
        recorded={"utd-mhad": ["stand_to_sit"], "nw-ucla": ["sit_down"]},
        mocap=[Search(finders.sitting_down, says=_SEAT, unless=_NOT_SEAT)],
        synthetic=300,
        grafts=Grafts(80),
        footage={"hmdb51": ["sit"], "jhmdb": ["sit"]},
    ),
    Label(
        "standing_up",
        role=Role.EVENT,
        recorded={"utd-mhad": ["sit_to_stand"], "nw-ucla": ["stand_up"]},
        mocap=[
            Search(finders.rising_from_a_seat, says=_SEAT, unless=_NOT_SEAT),
            Search(finders.rising_from_the_floor, says=_FLOOR, unless=_NOT_FLOOR),
        ],
        synthetic=300,
        grafts=Grafts(80),
        footage={"hmdb51": ["stand"], "jhmdb": ["stand"]},
    ),
    Label(
        "falling",
        share=1.5,
        role=Role.EVENT,
        mocap=[
            Search(finders.collapses, says=_FLOOR, unless=_NOT_FLOOR),
            Search(finders.falls, says="fall"),
        ],
        synthetic=600,
        footage={"hmdb51": ["fall_floor"], "kinetics": ["faceplanting"]},
        resembled_by="falling",
    ),
    Label(
        "squat",
        share=1.5,
        repeats=True,
        recorded={"penn-action": ["squat"], "utd-mhad": ["squat"]},
        segments={"Squat": finders.throughout},
        mocap=[Search(finders.squats, says="squat", unless="walk|jack")],
        synthetic=300,
        grafts=Grafts(150),
        footage={"kinetics": ["squat"], "ucf101": ["BodyWeightSquats"], "workouts": ["squats"]},
        resembled_by="squat|chair pose|horse stand|duck walk",
    ),
    Label(
        "push_up",
        repeats=True,
        recorded={"penn-action": ["pushup"]},
        synthetic=300,
        footage={"hmdb51": ["pushup"], "kinetics": ["push_up"], "ucf101": ["PushUps"], "workouts": ["push_up"]},
        resembled_by="push ?up",
    ),
    Label(
        "sit_up",
        repeats=True,
        recorded={"penn-action": ["situp"]},
        synthetic=300,
        footage={"hmdb51": ["situp"], "kinetics": ["situp"]},
        resembled_by="crunch|^abs$|v ups|obliques$",
    ),
    Label(
        "pull_up",
        repeats=True,
        recorded={"penn-action": ["pullup"]},
        synthetic=300,
        footage={
            "hmdb51": ["pullup"],
            "jhmdb": ["pullup"],
            "kinetics": ["pull_ups"],
            "ucf101": ["PullUps"],
            "gym": ["pull_ups"],
        },
    ),
    Label(
        "bench_press",
        repeats=True,
        recorded={"penn-action": ["bench_press"]},
        synthetic=300,
        footage={"kinetics": ["bench_pressing"], "ucf101": ["BenchPress"]},
    ),
    Label(
        "golf_swing",
        recorded={"penn-action": ["golf_swing"], "msr": ["golf swing"]},
        mocap=[Search(finders.swings, says="golf swing", unless="putt|plac|pick")],
        footage={"hmdb51": ["golf"], "jhmdb": ["golf"], "kinetics": ["golf_driving"], "ucf101": ["GolfSwing"]},
        resembled_by="golf",
    ),
    Label(
        "tennis_stroke",
        recorded={
            "penn-action": ["tennis_forehand", "tennis_serve"],
            "utd-mhad": ["tennis_swing", "tennis_serve"],
            "msr": ["tennis swing", "tennis serve"],
        },
        footage={"kinetics": ["playing_tennis"], "ucf101": ["TennisSwing"]},
        resembled_by="tennis|badminton|squash",
    ),
    Label(
        "lunge",
        repeats=True,
        recorded={"utd-mhad": ["lunge"]},
        mocap=[Search(finders.lunges, says="lunge")],
        synthetic=300,
        footage={
            "kinetics": ["lunge"],
            "ucf101": ["Lunges"],
            "gym": ["dynamic_lunges"],
            "workouts": ["reverse_lunges", "step_through_lunges"],
        },
        resembled_by="lunge",
    ),
    Label(
        "plank",  # also cut from the top of real push-ups
        share=0.7,
        synthetic=300,
        footage={"gym": ["plank"], "workouts": ["plank", "forearm_plank"]},
        resembled_by="plank|sh[uo]+lder taps|planche",
    ),
    Label(
        "burpee",
        repeats=True,
        synthetic=600,
        footage={"gym": ["burpees"], "workouts": ["burpee", "burpees"]},
    ),
    Label(
        "mountain_climber",
        share=0.7,
        repeats=True,
        synthetic=300,
        footage={"gym": ["mountain_climber"], "workouts": ["mountain_climbers", "cross_body_mountain_climbers"]},
        resembled_by="grasshoppers|mountain climber",
    ),
    Label(
        "biceps_curl",
        repeats=True,
        recorded={"utd-mhad": ["arm_curl"]},
        synthetic=300,
        footage={"gym": ["db_curl", "db_hummer_curl", "cable_barbell_curl"]},
        resembled_by=" curl$|exercising arm",
    ),
    Label(
        "handstand",
        share=0.7,
        synthetic=300,
        footage={
            "kinetics": ["standing_on_hands"],
            "ucf101": ["HandstandPushups", "HandstandWalking"],
            "workouts": ["hand_stand_pushups", "hand_stand_push_ups_against_wall"],
        },
    ),
    Label(
        "climbing_stairs",
        share=0.7,
        mocap=[Search(finders.climbing_stairs, says="stairs|climb 3 steps")],
        footage={"hmdb51": ["climb_stairs"], "jhmdb": ["climb_stairs"]},
    ),
    Label(
        "dancing",
        mocap=[Search(finders.activity, says=_DANCE, unless="wash|vignette|cartwheel|break|static")],
        footage={
            "kinetics": ["country_line_dancing", "dancing_gangnam_style", "tap_dancing", "salsa_dancing", "zumba"],
            "ucf101": ["SalsaSpin"],
        },
        resembled_by="danc|krumping",
    ),
    Label(
        "catching",
        share=0.7,
        role=Role.EVENT,
        recorded={"utd-mhad": ["catch"], "msr": ["hand catch"]},
        footage={"hmdb51": ["catch"], "jhmdb": ["catch"]},
        resembled_by="catch",
    ),
    Label(
        "batting",
        recorded={"penn-action": ["baseball_swing"], "utd-mhad": ["baseball_swing"]},
        mocap=[Search(finders.swings, says="baseball swing")],
        footage={"hmdb51": ["swing_baseball"], "jhmdb": ["swing_baseball"], "kinetics": ["hitting_baseball"]},
        resembled_by="cricket",
    ),
    Label(
        "basketball_shot",
        role=Role.EVENT,
        recorded={"utd-mhad": ["basketball_shoot"]},
        mocap=[Search(finders.shots, says="basketball (shoot|free|jump|lay)|shooting basketball|dribble, shoot")],
        footage={
            "hmdb51": ["shoot_ball"],
            "jhmdb": ["shoot_ball"],
            "kinetics": ["dunking_basketball", "shooting_basketball"],
            "ucf101": ["Basketball", "BasketballDunk"],
        },
        resembled_by="playing basketball",
    ),
    Label(
        "archery",
        share=0.7,
        synthetic=200,
        footage={"hmdb51": ["shoot_bow"], "jhmdb": ["shoot_bow"], "kinetics": ["archery"], "ucf101": ["Archery"]},
    ),
    Label(
        UNKNOWN,  # its own clips are random movement; every one of `KINDS` is answered as this too
        synthetic=1200,
    ),
)

TABLE = {entry.name: entry for entry in _ENTRIES}
LABELS = [name for name in TABLE if name != UNKNOWN]
ACTIONS: tuple[Action, ...] = (*_ENTRIES, *KINDS)


def action_of(dataset: str, name: str) -> str | None:
    """What a class of real video shows: a label, one of `KINDS`, or else a kind of its own. None if that is unclear."""
    key = label_key(name)
    for action in ACTIONS:
        if key in map(label_key, [action.name, *action.footage.get(dataset, ())]):
            return action.name
    if any(label.resembled_by and re.search(label.resembled_by, key) for label in _ENTRIES):
        return None
    return key.replace(" ", "_")
