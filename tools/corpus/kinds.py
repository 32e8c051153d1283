"""The kinds of motion that have no label. Any other class of real video becomes one too, under its own name."""

from tools.corpus import finders
from tools.corpus.entries import Kind

# A motion capture trial is of the first kind that its description fits.
KINDS = (
    Kind("drills", synthetic=1200),
    Kind("floor_drills", synthetic=1200),
    # Acrobatics and sport.
    Kind("cartwheel", described_as="cartwheel"),
    Kind("flips", described_as="flip|hand ?spring|summersult|helicopter"),
    Kind("swimming", described_as="swimming|stroke|butterfly|free style$", find=finders.level_activity),
    Kind("dribbling", described_as="dribble$|dribble, (90|go)|defensivemove|offensive"),
    Kind("swordplay", described_as="sword"),
    Kind("bowling", recorded={"penn-action": ["bowl"], "utd-mhad": ["bowling"]}, footage={"ucf101": ["Bowling"]}),
    Kind("balancing", described_as="balance on|balance obj|ball walk"),
    Kind("climbing", described_as="ladder|playground - climb"),
    Kind("crawling", described_as="crawl", footage={"ucf101": ["BabyCrawling"]}),
    Kind("rowing", described_as="^rowing"),
    Kind("fishing", described_as="fishing"),
    # Exercises.
    Kind("stretching", described_as="^stretch", segments={"SideReach": finders.throughout}),
    Kind("yoga", described_as="yoga|salutation"),
    Kind("tai_chi", described_as="tai chi"),
    Kind("arm_circles", described_as="rotatearms", segments={"ArmCircle": finders.throughout}),
    Kind("knee_raises", described_as="elbowtoknee", segments={"KneeRaise": finders.throughout}),
    Kind("twists", segments={"Twist": finders.throughout, "SideBend": finders.throughout}),
    # Work.
    Kind("sweeping", described_as="sweep|mop |broom|vacuum|rak(e|ing)"),
    Kind("washing", described_as="wash|paint|chalkboard"),
    Kind("screwing", described_as="bolt|^screwing|^unscrewing", lends_arms=True),
    Kind("hammering", described_as="saw|hammer|nail", recorded={"msr": ["hammer"]}, lends_arms=True),
    Kind("digging", described_as="chopping wood|digging|planting"),
    Kind("cooking", described_as="slicing|onions|mixing|dough|sewing|coiling|umbrella", lends_arms=True),
    Kind("reaching", described_as="grabhigh|reach|hanging"),
    Kind(
        "pushing",
        described_as="push heavy|pull heavy|drag heavy|pushing on",
        footage={"hmdb51": ["push"], "jhmdb": ["push"]},
        lends_arms=True,
    ),
    # At home.
    Kind("drinking", described_as="drink|sipping|chug", lends_arms=True),
    Kind("eating", described_as="^eating", footage={"kinetics": ["eating_carrots", "eating_hotdog"]}, lends_arms=True),
    Kind("dressing", described_as="putting on", recorded={"nw-ucla": ["donning", "doffing"]}),
    Kind(
        "grooming",
        described_as="brushing|shaving|deoderant",
        footage={"ucf101": ["ApplyEyeMakeup", "ApplyLipstick", "BrushingTeeth"]},
        lends_arms=True,
    ),
    Kind(
        "brushing_hair",
        described_as="combing",
        footage={"hmdb51": ["brush_hair"], "jhmdb": ["brush_hair"], "ucf101": ["BlowDryHair"]},
    ),
    Kind("phoning", described_as="phone", lends_arms=True),
    Kind("driving", described_as="^driving"),
    Kind("violin", described_as="violin", lends_arms=True),
    Kind("drumming", described_as="drum|piano", lends_arms=True),
    Kind("guitar", recorded={"penn-action": ["strum_guitar"]}),
    # Gestures.
    Kind("signals", described_as="basketball signals|hand signals"),
    Kind("talking", described_as="conversation|quarrel|arguing|teaching", lends_arms=True),
    Kind("laughing", described_as="laugh|crying"),
    Kind("acting", described_as="mickey (cast|cond|surp)|superhero|devil|robot|airplane|peek ?a ?boo|curtsey"),
    Kind("shaking_hands", described_as="shak(e|ing) hands|hand shake", footage={"ut-interaction": ["shake_hands"]}),
    Kind("shoving", recorded={"utd-mhad": ["push"]}, footage={"ut-interaction": ["push"]}),
    Kind("aiming", described_as="shooting a gun", footage={"hmdb51": ["shoot_gun"], "jhmdb": ["shoot_gun"]}),
    Kind("arm_cross", recorded={"utd-mhad": ["arm_cross"]}),
    Kind("swiping", recorded={"utd-mhad": ["swipe_left", "swipe_right"]}),
    Kind("drawing", recorded={"utd-mhad": ["draw_x", "triangle"], "msr": ["draw X", "draw tick"]}),
    Kind("circling", recorded={"utd-mhad": ["circle_clockwise", "circle_counter_clockwise"], "msr": ["draw circle"]}),
)
