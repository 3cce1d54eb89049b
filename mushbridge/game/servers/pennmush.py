"""PennMUSH 1.8."""

from mushbridge.game.dialect import HAS_RELAY, RELAY, Commands, Dialect
from mushbridge.game.steps import Need, Step, at_least, flag, power

# Running a callback takes a wizard. The relay shares the bridge object's owner and is LINK_OK, so
# that object can trigger it without controlling it. Its link lock keeps exits from leading in.
_TRIGGER = (
    "@assert strmatch(%#,{bridge});@trigger/spoof/clearregs %0=%1,%2,%3,%4,%5,%6,%7,%8,%9,v(10)"
)
_BLANK = ("@dolist/inline setdiff(lflags({it}),CONNECTED)=@set {it}=!##",)
_NO_RELAY = (f"@switch/inline {HAS_RELAY}=1,{{@nuke {RELAY};@nuke {RELAY}}}",)
_MAKE_RELAY = Step(
    "the relay, which runs callbacks",
    f"cand({HAS_RELAY},andlflags({RELAY},wizard link_ok !halt),"
    f"strmatch(get({RELAY}/MUSHBRIDGE.TRIGGER),*{{bridge}}*),strmatch(lock({RELAY}/link),#FALSE))",
    (
        *_NO_RELAY,
        "@set {bridge}=RELAY:[create(Dice Relay)]",
        *(command.replace("{it}", RELAY) for command in (*_BLANK, "@chzone {it}=none")),
        f"&MUSHBRIDGE.TRIGGER {RELAY}={_TRIGGER}",
        f"@lock/link {RELAY}=#false",
        f"@set {RELAY}=wizard link_ok no_command orphan",
        f"@power {RELAY}=No_Pay Queue",
        f"@chown/preserve {RELAY}={{keeper}}",
        f"@set {RELAY}=!halt",
        f"@teleport/inside {RELAY}={{keeper}}",
    ),
)


class PennMUSH(Dialect):
    key = "pennmush"
    name = "PennMUSH"
    version = r"PennMUSH "
    line_bytes = 4000
    # Penn halts an object that has about a hundred commands queued.
    batch_hooks = 20
    encoding = "latin-1"
    refusals = ("not the correct password", "no player with that name")
    store = "@set {target}={attribute}:{value}"
    keeper_mark = power("{keeper}", "No_Pay", "free money for the object's owner")
    privileges = (
        power("{bridge}", "See_All Pemit_All Long_Fingers No_Pay Queue", "the object's powers"),
        # LOUD passes speech locks. An ORPHAN has nothing from the game's ancestor objects.
        flag("{bridge}", "loud orphan !enter_ok", "the object's flags"),
        flag("{bot}", "orphan no_command !enter_ok !nospoof !paranoid", "the bot's flags"),
        flag("{room}", "orphan", "the room's flags"),
        Step(
            "the queue's lock",
            "strmatch(lock({bridge}/command),MAY.QUEUE/1)",
            ("@lock/command {bridge}=MAY.QUEUE/1",),
        ),
        _MAKE_RELAY,
        Step(
            "the staff lock",
            "not(strmatch(lock({bridge}/user:staff),*UNLOCKED*))",
            ("@lock/user:staff {bridge}=FLAG^WIZARD|FLAG^ROYALTY",),
        ),
    )
    quota = power("{keeper}", "No_Quota", "free quota for the object's owner")
    blank = _BLANK
    harmful_flags = (
        "wizard royalty trust shared visual link_ok chown_ok destroy_ok jump_ok abode open_ok "
        "audible monitor puppet verbose debug suspect gagged fixed mistrust unregistered"
    )
    harmful_locks = "control examine zone chown destroy parent"
    # A game may have given the object more for its hooks' sake.
    chosen = {
        "{bridge}": "wizard royalty trust powers",
        "{keeper}": "powers",
        "{bot}": "",
        "{room}": "",
        RELAY: "wizard link_ok powers",
    }
    unpower = "@dolist/inline powers({it})=@power {it}=!##"
    settings = (
        at_least("max_attrs_per_obj", 900, "for the attributes that the object makes"),
        at_least("call_limit", 100, "for the object's code", unlimited=0),
        at_least("player_queue_limit", 100, "for a busy room's rolls"),
    )
    command_flags = ("regexp",)
    public_flags = ("visual", "public")
    clerk_flags = ("public",)
    teleport_lock = "teleport"
    start_room = "player_start"
    # Penn keeps an attribute that is set to nothing.
    side_effects = f"first([{Dialect.side_effects}][attrib_set(me/MUSHBRIDGE.TRIAL)],#)"
    side_effects_help = "Set 'function_side_effects yes' in mush.cnf, and lift any restriction."
    lineage = "lparent(itext(0))"
    cautions = (
        Need(
            "sheets",
            "cor(hasattr({bridge},SHEET),hasattr({bridge},USE.STATS))",
            "On PennMUSH a player can give themselves a new _STAT. attribute, and roll it.",
            "docs/servers.md shows how to keep stats where only wizards can change them.",
        ),
    )
    # The first marks an object for destruction, and the second destroys it at once.
    destroy_thing = ("@nuke {target}", "@nuke {target}")
    destroy_player = destroy_thing
    tidy = _NO_RELAY
    master_room_help = "add the line 'master_room N' to mush.cnf and @shutdown/reboot"

    @staticmethod
    def build(command: str, name: str) -> tuple[tuple[str, ...], str]:
        return (), f"[{command}({name})]"

    def hook(self, commands: Commands) -> tuple[str, ...]:
        return tuple(
            line
            for command, (attribute,) in commands.items()
            for line in (
                f"@command/add/noparse {command}",
                f"@command/add {_twin(command)}",
                f"@hook/override/inplace {command}={{bridge}},{attribute}",
                f"@hook/extend/inplace {command}={{bridge}},{attribute}",
            )
        )

    def unhook(self, command: str) -> tuple[str, ...]:
        return (
            f"@hook/override {command}",
            f"@hook/extend {command}",
            f"@command/delete {_twin(command)}",
            f"@command/delete {command}",
        )

    def needs(self, commands: Commands) -> list[Need]:
        return [
            Need(
                "channels",
                f"not(words(graball(channels(|),{command[1:]}*,|),|))",
                f"A channel's name starts with '{command[1:]}', so for its members {command} "
                "talks on that channel.",
                f"Rename it, as in: @channel/rename {command[1:]}=Dice-{command[1:]}",
            )
            for command in commands
            if command.startswith("+")
        ]

    def server_config(self, commands: Commands, bridge: str) -> str:
        lines = [
            line
            for command, (attribute,) in commands.items()
            for line in (
                f"add_command {command} noparse",
                f"add_command {_twin(command)}",
                f"hook_command {command} override/inplace {bridge}/{attribute}",
                f"hook_command {command} extend/inplace {bridge}/{attribute}",
            )
        ]
        return "\n    ".join(
            ["PennMUSH forgets command hooks when it reboots. Add these to its alias.cnf:", *lines]
        )

    def server_cleanup(self, commands: Commands) -> str:
        return f"Now delete the lines for {' and '.join(commands)} from PennMUSH's alias.cnf."


def _twin(command: str) -> str:
    """A command that does nothing, and shares every abbreviation of ours.

    Penn takes any unique start of a command for the whole, which would capture a game's own +r.
    """
    return f"{command}_"
