"""The default weights' labels, each described once. `entries.py` says what the fields mean."""

from stgcn.labels import UNKNOWN
from tools.corpus import finders
from tools.corpus.entries import Action, Grafts, Kind, Label, Search

# Words in a trial's description which mean that it shows no plain example, or shows other actions too.
_ACROBATIC = "flip|cartwheel|spin|danc|handstand|break|twist|roll|playground|climb|stair|ladder|uneven|ledge|slope"
_MIXED = "jump|hop|leap|skip|kick|punch|crawl|duck|pick|crouch|bent|dribble|throw|sit|wild|flamingo|moon|ball|drag"

# Trials that several labels are cut from.
_SEAT = r"\bsit|chair"
_NOT_SEAT = "playground|pulls|kneel|climb"
_FLOOR = "get.* up|lay|lie ?(down|to)|tolie"
_NOT_FLOOR = "chair|stool|playground|playing|lay.up|swordplay"

# In the order of the network's outputs.
_ENTRIES = (
    Label(
        "standing",
        salience=0.1,
        mocap=[Search(finders.standing, draw_order=1)],
        synthetic=300,
    ),
    Label(
        "sitting",  # also cut from the recordings of sitting down and standing up
        salience=0.1,
        mocap=[Search(finders.sitting, says=_SEAT, unless=_NOT_SEAT, draw_order=13)],
        synthetic=300,
        grafts=Grafts(80, still_arms=True, draw_order=6),
    ),
    Label(
        "lying",
        salience=0.1,
        mocap=[
            Search(finders.lying, unless="swimming|stroke|butterfly", draw_order=2),  # lets in a "free style" swimmer
            Search(finders.lying_down, says=_FLOOR, unless=_NOT_FLOOR, draw_order=15),
        ],
        synthetic=300,
        footage={"yoga": ["shavasana"]},
    ),
    Label(
        "walking",
        share=3.0,
        salience=0.3,
        recorded={"utd-mhad": ["walk"], "nw-ucla": ["walk_around"]},
        mocap=[
            Search(
                finders.walking,
                says="walk|navigate|suitcase|march",
                unless=f"{_ACROBATIC}|{_MIXED}|run|jog",
                always="^walking, .*turning",
                draw_order=3,
            )
        ],
        grafts=Grafts(400, draw_order=1),
        footage={"hmdb51": ["walk"], "jhmdb": ["walk"]},
    ),
    Label(
        "running",
        share=3.0,
        salience=0.3,
        recorded={"utd-mhad": ["jog"], "msr": ["jogging"]},
        segments={"Jog": finders.throughout},
        mocap=[
            Search(
                finders.running,
                says=r"\brun|jog|run(to|turn|back|with|stop)|torun|startrun|(tight|wide)turn",
                unless=f"{_ACROBATIC}|{_MIXED}",
                draw_order=4,
            )
        ],
        synthetic=300,
        grafts=Grafts(100, draw_order=2),
        footage={"hmdb51": ["run"], "jhmdb": ["run"], "workouts": ["spot_jogging"]},
    ),
    Label(
        "jumping",
        mocap=[
            Search(
                finders.jumps,
                says="jump|hop",
                unless=f"{_ACROBATIC}|jacks|kick|run|stool|chop|football|rain",
                draw_order=5,
            )
        ],
        footage={"jhmdb": ["jump"], "workouts": ["standing_jumps"]},
    ),
    Label(
        "jumping_jacks",
        repeats=True,
        recorded={"penn-action": ["jumping_jacks"]},
        segments={"JumpJack": finders.throughout},
        mocap=[Search(finders.jumping_jacks, says="jumping jacks", draw_order=5)],
        synthetic=300,
        footage={"ucf101": ["JumpingJack"], "gym": ["jumping_jacks"], "workouts": ["jumping_jacks"]},
    ),
    Label(
        "jump_rope",
        repeats=True,
        recorded={"penn-action": ["jump_rope"]},
        synthetic=300,
    ),
    Label(
        "waving",
        share=1.5,
        recorded={"utd-mhad": ["wave"], "msr": ["high arm wave", "two hand wave"]},
        mocap=[Search(finders.waving, says="^wav", draw_order=10)],
        synthetic=300,
        footage={"jhmdb": ["wave"]},
    ),
    Label(
        "clapping",
        recorded={"utd-mhad": ["clap"], "msr": ["hand clap"]},
        synthetic=300,
        footage={"jhmdb": ["clap"]},
    ),
    Label(
        "punching",
        share=1.5,
        recorded={"utd-mhad": ["boxing"], "msr": ["forward punch", "side boxing"]},
        segments={"Box": finders.throughout},
        mocap=[Search(finders.punching, says="boxing|punch", unless="kick|,", draw_order=7)],
        synthetic=300,
        footage={"ucf101": ["BoxingPunchingBag"], "ut-interaction": ["punch"]},
    ),
    Label(
        "kicking",
        share=2.0,
        salience=3.0,
        recorded={"msr": ["forward kick", "side kick"]},
        mocap=[Search(finders.kicks, says="kick|geri", unless="flip|handstand|cartwheel|knee", draw_order=6)],
        synthetic=300,
        footage={
            "jhmdb": ["kick_ball"],
            "kinetics": ["drop_kicking"],
            "ut-interaction": ["kick"],
            "workouts": ["side_kicks"],
        },
    ),
    Label(
        "throwing",
        recorded={
            "penn-action": ["baseball_pitch"],
            "utd-mhad": ["throw"],
            "nw-ucla": ["throw"],
            "msr": ["high throw"],
        },
        mocap=[Search(finders.throws, says="throw|baseball pitch", unless=",.*,|basketball|thrown|slap", draw_order=8)],
        footage={"jhmdb": ["throw"], "kinetics": ["javelin_throw"], "ucf101": ["BaseballPitch"]},
    ),
    Label(
        "bending",
        recorded={"nw-ucla": ["pick_up_one_hand", "pick_up_two_hands"], "msr": ["bend"]},
        segments={"ToeTouchOneHand": finders.bends, "ToeTouchTwoHands": finders.bends},
        mocap=[Search(finders.bends, says="pick|bend|deposit|lift|placing", unless="stretch|dance", draw_order=12)],
        synthetic=300,
        footage={"jhmdb": ["pick"]},
    ),
    Label(
        "sitting_down",
        recorded={"utd-mhad": ["stand_to_sit"], "nw-ucla": ["sit_down"]},
        mocap=[Search(finders.sitting_down, says=_SEAT, unless=_NOT_SEAT, draw_order=14)],
        synthetic=300,
        grafts=Grafts(80, draw_order=4),
        footage={"jhmdb": ["sit"]},
    ),
    Label(
        "standing_up",
        recorded={"utd-mhad": ["sit_to_stand"], "nw-ucla": ["stand_up"]},
        mocap=[
            Search(finders.rising_from_a_seat, says=_SEAT, unless=_NOT_SEAT, draw_order=14),
            Search(finders.rising_from_the_floor, says=_FLOOR, unless=_NOT_FLOOR, draw_order=15),
        ],
        synthetic=300,
        grafts=Grafts(80, draw_order=5),
        footage={"jhmdb": ["stand"]},
    ),
    Label(
        "falling",
        salience=3.0,
        mocap=[
            Search(finders.collapses, says=_FLOOR, unless=_NOT_FLOOR, draw_order=15),
            Search(finders.falls, says="fall", draw_order=16),
        ],
        synthetic=300,
        footage={"hmdb51": ["fall_floor"]},
    ),
    Label(
        "squat",
        share=1.5,
        repeats=True,
        recorded={"penn-action": ["squat"], "utd-mhad": ["squat"]},
        segments={"Squat": finders.throughout},
        mocap=[Search(finders.squats, says="squat", unless="walk|jack", draw_order=11)],
        synthetic=300,
        grafts=Grafts(150, draw_order=3),
        footage={"ucf101": ["BodyWeightSquats"], "workouts": ["squats"]},
    ),
    Label(
        "push_up",
        repeats=True,
        recorded={"penn-action": ["pushup"]},
        synthetic=300,
        footage={"ucf101": ["PushUps"], "workouts": ["push_up"]},
    ),
    Label(
        "sit_up",
        repeats=True,
        recorded={"penn-action": ["situp"]},
        synthetic=300,
    ),
    Label(
        "pull_up",
        repeats=True,
        recorded={"penn-action": ["pullup"]},
        synthetic=300,
        footage={"jhmdb": ["pullup"], "ucf101": ["PullUps"], "gym": ["pull_ups"]},
    ),
    Label(
        "bench_press",
        repeats=True,
        recorded={"penn-action": ["bench_press"]},
        synthetic=300,
        footage={"ucf101": ["BenchPress"]},
    ),
    Label(
        "golf_swing",
        recorded={"penn-action": ["golf_swing"], "msr": ["golf swing"]},
        mocap=[Search(finders.golf_swings, says="golf swing", unless="putt|plac|pick", draw_order=9)],
        footage={"jhmdb": ["golf"]},
    ),
    Label(
        "tennis_stroke",
        recorded={
            "penn-action": ["tennis_forehand", "tennis_serve"],
            "utd-mhad": ["tennis_swing", "tennis_serve"],
            "msr": ["tennis swing", "tennis serve"],
        },
    ),
    Label(
        UNKNOWN,  # also every one of `KINDS`
        share=4.0,
        salience=0.5,
        synthetic=1200,
    ),
)

# A motion capture trial is of the first kind that its description fits.
KINDS = (
    Kind("dance", described_as="danc|salsa|charleston|lindy"),
    Kind("cartwheel", described_as="cartwheel"),
    Kind("flips", described_as="flip|hand ?spring|summersult|handstand|helicopter"),
    Kind("swimming", described_as="swimming|stroke|butterfly|free style$", find=finders.level_activity),
    Kind("dribbling", described_as="dribble"),
    Kind("sweeping", described_as="sweep|mop |broom|vacuum|rak(e|ing)"),
    Kind("drinking", described_as="drink|sipping|chug|eating", lends_arms=True),
    Kind("washing", described_as="wash|paint|chalkboard"),
    Kind("climbing", described_as="ladder|playground - climb"),
    Kind("tools", described_as="bolt|saw|screw|hammer|nail|chopping|digging", lends_arms=True),
    Kind("dressing", described_as="putting on", recorded={"nw-ucla": ["donning", "doffing"]}),
    Kind("instruments", described_as="violin|drum|piano", lends_arms=True),
    Kind("swordplay", described_as="sword"),
    Kind(
        "stretching",
        described_as="^stretch|yoga|tai chi|salutation|rotatearms|elbowtoknee",
        segments=dict.fromkeys(["ArmCircle", "KneeRaise", "SideBend", "SideReach", "Twist"], finders.throughout),
    ),
    Kind("crawling", described_as="crawl"),
    Kind("lunges", described_as="lunge", recorded={"utd-mhad": ["lunge"]}),
    Kind("signals", described_as="basketball signals|hand signals"),
    Kind("cooking", described_as="slicing|mixing|dough|sewing|coiling|umbrella", lends_arms=True),
    Kind("grooming", described_as="brushing|shaving|combing|deoderant|phone", lends_arms=True),
    Kind("reaching", described_as="grabhigh|reach|hanging"),
    Kind("pushing", described_as="push heavy|pull heavy|drag heavy|pushing on", lends_arms=True),
    Kind(
        "basketball",
        described_as="basketball (shoot|free|jump|lay)|throwbasketball|defensive|offensive",
        recorded={"utd-mhad": ["basketball_shoot"]},
    ),
    Kind(
        "batting",
        described_as="baseball (swing|bunt)",
        recorded={"penn-action": ["baseball_swing"], "utd-mhad": ["baseball_swing"]},
    ),
    Kind(
        "acting", described_as="mickey (cast|cond|surp)|superhero|devil|robot|airplane|peek ?a ?boo|very happy|curtsey"
    ),
    Kind("pastimes", described_as="fishing|rowing$|shooting (a|bow)|flexing|planting|driving"),
    Kind("balancing", described_as="balance on|balance obj|ball walk"),
    Kind("guitar", recorded={"penn-action": ["strum_guitar"]}),
    Kind("bowling", recorded={"penn-action": ["bowl"], "utd-mhad": ["bowling"]}),
    Kind("curls", recorded={"utd-mhad": ["arm_curl"]}),
    Kind("arm_cross", recorded={"utd-mhad": ["arm_cross"]}),
    Kind("drawing", recorded={"utd-mhad": ["draw_x", "triangle"], "msr": ["draw X", "draw tick"]}),
)

TABLE = {entry.name: entry for entry in _ENTRIES}
LABELS = [name for name in TABLE if name != UNKNOWN]
ACTIONS: tuple[Action, ...] = (*_ENTRIES, *KINDS)
FOOTAGE_CLASSES = {
    (dataset, name): entry.name for entry in _ENTRIES for dataset, names in entry.footage.items() for name in names
}
"""The label of each (set of videos, class) that has one."""
