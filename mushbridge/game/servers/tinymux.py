"""TinyMUX 2."""

from mushbridge.game.dialect import (
    CLERK,
    QUEUE_LIMIT,
    USER_LOCK,
    Commands,
    Dialect,
    carried,
    levels,
)
from mushbridge.game.steps import Need, Step, at_least, flag, not_set, power

# Only #1 may @addcommand, and a restart forgets it, so #1's own @startup runs this attribute.
_ADDER = "MUSHBRIDGE.COMMANDS"
_RUN_ADDER = f"@trigger me/{_ADDER};"
_QUOTA = "[config(command_quota_max)] [config(command_quota_increment)] [config(timeslice)]000"
# Runs a callback, for the bridge object alone. The callback's name comes in a register, since all
# ten arguments are taken.
_TRIGGER = "[ifelse(strmatch(%@,{bridge}),trigger(%qh,%0,%1,%2,%3,%4,%5,%6,%7,%8,%9),)]"
_PASSES = "[ifelse(strmatch(%@,{bridge}),elock(%0,%1),)]"
_TIDY_WIZARD = (
    "think [iter(get({bridge}/RELAY),"
    "iter(QUOTA TRIGGER PASSES,set(itext(1),MUSHBRIDGE.[itext(0)]:)))]"
)
# Any other flag that a game can give a new object is only a matter of looks.
_HARMFUL_FLAGS = (
    "wizard royalty staff immortal inherit visual parent_ok chown_ok destroy_ok jump_ok abode "
    "link_ok open_ok audible auditorium monitor puppet verbose trace suspect slave gagged fixed"
)
_NO_CLERK = (f"@destroy/override/instant [ifelse({carried(CLERK)},{CLERK},#-1)]",)
_CREATE, _CREATED = Dialect.build("create", "Dice Clerk")
# It inherits the powers of the wizard who installs.
_MAKE_CLERK = Step(
    "the clerk, which acts on declarations",
    f"cand({carried(CLERK)},strmatch(owner({CLERK}),%#),hasflag({CLERK},inherit))",
    (
        *_NO_CLERK,
        *_CREATE,
        f"think [set({{bridge}},CLERK:{_CREATED})]",
        f"@chzone {CLERK}=none",
        f"@parent {CLERK}=",
        f"@set {CLERK}=!{' !'.join(_HARMFUL_FLAGS.split())} !enter_ok !halt",
        f"@set {CLERK}=inherit no_command",
        f"@teleport {CLERK}={{keeper}}",
    ),
)


class TinyMUX(Dialect):
    key = "tinymux"
    name = "TinyMUX"
    version = r"(Tiny)?MUX 2\."
    line_bytes = 7900
    encoding = "utf-8"
    refusals = ("does not exist, or has a different password",)
    store = "think [set({target},{attribute}:{value})]"
    keeper_mark = power("{keeper}", "free_money", "free money for the object's owner")
    privileges = (
        QUEUE_LIMIT,
        # ROYALTY reads hidden attributes, but changes nothing.
        flag("{bridge}", "royalty", "the object's ROYALTY flag"),
        power("{bridge}", "long_fingers", "the object's long_fingers power"),
        flag("{bridge}", "!enter_ok", "the object's ENTER_OK flag"),
        flag("{bot}", "unicode no_command !enter_ok", "the bot's flags"),
        flag("{bot}", "!nospoof !html !ascii !talkmode", "the flags that would garble the wire"),
        USER_LOCK,
        Step(
            "the attributes that read the game's quota, run callbacks and try locks",
            "cand(strmatch(get({bridge}/RELAY),%#),hasattr(me,MUSHBRIDGE.PASSES),"
            "strmatch(get(me/MUSHBRIDGE.TRIGGER),*{bridge}*))",
            (
                _TIDY_WIZARD,
                f"&MUSHBRIDGE.QUOTA me={_QUOTA}",
                f"&MUSHBRIDGE.TRIGGER me={_TRIGGER}",
                f"&MUSHBRIDGE.PASSES me={_PASSES}",
                "think [set({bridge},RELAY:%#)]",
            ),
        ),
        _MAKE_CLERK,
        levels("{bridge}", "{bot}", CLERK),
    )
    quota = power("{keeper}", "free_quota", "free quota for the object's owner")
    clerk = CLERK
    harmful_flags = _HARMFUL_FLAGS
    blank = ("@set {it}=!wizard !royalty !immortal !inherit",)
    # A game may have given the object more for its hooks' sake.
    chosen = {
        "{bridge}": "royalty wizard immortal inherit powers",
        "{keeper}": "powers",
        "{bot}": "",
        "{room}": "",
        CLERK: "inherit",
    }
    unpower = "@power {it}=[iter(powers({it}),![itext(0)])]"
    settings = (
        at_least("user_attr_per_hour", 700, "for the attributes that the object makes"),
        not_set("safer_iter", "1", "takes ## from @dolist, which the object needs", "no"),
    )
    side_effects_help = "Remove the function_access lines for those functions from netmux.conf."
    cautions = (
        Need(
            "commands",
            f"hasattr(#1,{_ADDER})",
            "An object in a room can take that room's rolls with a $-command of its own.",
            "To prevent that, run install once as #1.",
        ),
    )
    unhook_needs = (
        Need(
            "commands",
            f"cor(strmatch(%#,#1),not(hasattr(#1,{_ADDER})))",
            "Install was run as #1, which made the dice commands the server's own.",
            "Only #1 can remove or rename them, so run this as #1.",
        ),
    )
    tidy = (
        *_NO_CLERK,
        _TIDY_WIZARD,
        f"think [ifelse(hasattr(me,{_ADDER}),"
        f"[set(me,STARTUP:[edit(get(me/STARTUP),{_RUN_ADDER},)])][set(me,{_ADDER}:)],)]",
    )
    destroy_thing = ("@destroy/override/instant {target}",)
    destroy_player = destroy_thing
    master_room_help = "add the line 'master_room #N' to netmux.conf and @restart"

    def hook(self, commands: Commands) -> tuple[str, ...]:
        adding = "".join(
            f";@dolist iter({' '.join(names)},{{bridge}}/[itext(0)])=@addcommand {command}=##"
            for command, names in commands.items()
        )
        return (
            f"think [ifelse(strmatch(%#,#1),"
            f"[set(me,{_ADDER}:[lit(@assert hasflag({{bridge}},royalty){adding})])]"
            f"[ifelse(strmatch(get(me/STARTUP),*{_ADDER}*),,"
            f"set(me,STARTUP:{_RUN_ADDER}[get(me/STARTUP)]))],)]",
            f"@switch %#=#1,@trigger/quiet me/{_ADDER}",
        )

    def unhook(self, command: str) -> tuple[str, ...]:
        return (f"@delcommand {command}",)
