"""What a server must say about itself for the bridge to run on it."""

import re
from typing import ClassVar

from mushbridge.game.steps import Need, Step

# What players type, and the attributes that answer each.
Commands = dict[str, list[str]]

# The dbrefs of the two that have a wizard's powers. See calls.mush and clerk.mush.
RELAY = "[get({bridge}/RELAY)]"
CLERK = "[get({bridge}/CLERK)]"

_EVALUATED = re.compile(r"[\\%\[\]{}()$]|#(?=[#@])")


class Dialect:
    # The name of the server's file in conf/softcode, and its value for --server.
    key: ClassVar[str]
    name: ClassVar[str]
    # A pattern for the server's answer to version().
    version: ClassVar[str]
    # The longest command that the server takes whole, less a margin.
    line_bytes: ClassVar[int]
    # The most replies in one batch, where something other than its length limits them.
    batch_items: ClassVar[int | None] = None
    # The most items in one batch whose hooks take a place in the object's queue.
    batch_hooks: ClassVar[int] = 200
    # The server's own encoding, used unless UTF-8 was negotiated.
    encoding: ClassVar[str]
    # What a password refusal says on the login screen.
    refusals: ClassVar[tuple[str, ...]]
    # A typed command that sets an attribute to an evaluated value.
    store: ClassVar[str]
    # Something that only staff can give the keeper, and so marks it as ours.
    keeper_mark: ClassVar[Step]
    # The flags and powers that the object, its keeper and the bot need.
    privileges: ClassVar[tuple[Step, ...]]
    # What holds the clerk's code, and the attribute flags that let the object evaluate that.
    clerk: ClassVar[str] = RELAY
    clerk_flags: ClassVar[tuple[str, ...]] = ()
    # What lets the keeper own things on a game with building quotas.
    quota: ClassVar[Step]
    # Commands that rid a new {it} of every flag and the like that the game gave it.
    blank: ClassVar[tuple[str, ...]] = ()
    # The flags and locks that would let others read or control one of our objects, or would stop
    # it. With a zone, a parent and powers, these are its *strays*, unless they are `chosen` for it.
    harmful_flags: ClassVar[str]
    harmful_locks: ClassVar[str] = ""
    chosen: ClassVar[dict[str, str]]
    # Commands that take an {it} out of its zones, and take away its powers.
    unzone: ClassVar[str] = "@chzone {it}=none"
    unpower: ClassVar[str]
    # What must be cleared out of an earlier release's object to make room for this one's code.
    make_room: ClassVar[tuple[str, ...]] = ()
    # The settings that this server must have, and what the wizard who installs must not be.
    settings: ClassVar[tuple[Need, ...]] = ()
    installer_needs: ClassVar[tuple[Need, ...]] = ()
    # The attribute flags of a $-command that players type, with ! before any that must be off.
    command_flags: ClassVar[tuple[str, ...]] = ("no_parse", "!regexp")
    # The attribute flags that let any code evaluate an attribute.
    public_flags: ClassVar[tuple[str, ...]] = ("visual",)
    # The lock that keeps players from teleporting into a room.
    teleport_lock: ClassVar[str] = "tport"
    # The setting that names the room where new players start.
    start_room: ClassVar[str] = "player_starting_room"
    # Softcode that gives 1 if whoever evaluates it may use set(), pemit() and oemit().
    side_effects: ClassVar[str] = "strmatch([set(me,MUSHBRIDGE.TRIAL:)][pemit(#-1,)][oemit(#-1,)],)"
    side_effects_help: ClassVar[str]
    # Softcode for the objects whose $-commands count as those of the global object in itext(0).
    lineage: ClassVar[str] = "itext(0)"
    # What install warns of, where the server leaves a gap that the bridge cannot close.
    cautions: ClassVar[tuple[Need, ...]] = ()
    # What marks a thing or room that is about to be destroyed.
    doomed_flag: ClassVar[str] = "going"
    destroy_thing: ClassVar[tuple[str, ...]]
    destroy_player: ClassVar[tuple[str, ...]]
    # Commands that take back what install left on anything but its own objects.
    tidy: ClassVar[tuple[str, ...]] = ()
    # Why this wizard cannot undo `hook`, if it takes more than any wizard.
    unhook_needs: ClassVar[tuple[Need, ...]] = ()
    is_wizard: ClassVar[str] = "hasflag(me,wizard)"
    wizard_rank: ClassVar[str] = "a wizard"
    save: ClassVar[str] = "@dump"
    master_room_help: ClassVar[str]

    def stored(self, target: str, attribute: str, value: str) -> str:
        return self.store.format(target=target, attribute=attribute, value=value)

    @staticmethod
    def build(command: str, name: str) -> tuple[tuple[str, ...], str]:
        """Commands that "dig" a room or "create" a thing, and softcode that then gives its dbref.

        It is not looked up by name: a wizard may not perceive what is in another reality level.
        """
        last = f"lastcreate(me,{'r' if command == 'dig' else 't'})"
        return (f"@{command} {name}",), f"[ifelse(strmatch(name({last}),{name}),{last},)]"

    def escape(self, text: str) -> str:
        """Text as the bot must type it for the object to receive it unchanged.

        Every server evaluates what a player types, side effects and all, before it looks for a
        $-command, even one flagged no_parse. So nothing may be left for it to evaluate. On TinyMUX
        2.14 that includes ## and #@.
        """
        return _EVALUATED.sub(r"\\\g<0>", text)

    def unescape(self, text: str) -> str:
        """Text from the object as the player typed it."""
        return text

    def hook(self, commands: Commands) -> tuple[str, ...]:
        """Commands that make ours the server's own, so that no object in a room can take them."""
        return ()

    def unhook(self, command: str) -> tuple[str, ...]:
        return ()

    def needs(self, commands: Commands) -> list[Need]:
        """What these commands need of the game, beyond what they do on every server."""
        return []

    def server_config(self, commands: Commands, bridge: str) -> str:
        """What the admin must add to the server's own config."""
        return ""

    def server_cleanup(self, commands: Commands) -> str:
        """What the admin must take out of it again."""
        return ""


# For servers that keep the staff lock in the object's user lock, and queue limits on its owner.
USER_LOCK = Step(
    "the staff lock", "gt(strlen(lock({bridge}/user)),0)", ("@lock/user {bridge}=IS.STAFF/1",)
)
# One player can queue over 100,000 commands before the first of them runs.
QUEUE_LIMIT = Step(
    "the queue limit",
    "gte(get({keeper}/queuemax),100000000)",
    ("@queuemax {keeper}=100000000",),
)


def carried(it: str) -> str:
    """Softcode for whether a dbref is still that of a thing of ours, which the keeper carries."""
    return f"cand(isdbref({it}),strmatch(loc({it}),num({{keeper}})),not(hasflag({it},going)))"


# For servers where the relay is an object of its own.
HAS_RELAY = carried(RELAY)

_ALL_LEVELS = "ifelse(strmatch([listrlevels()],#-1*),,[listrlevels()])"


def levels(*objects: str) -> Step:
    """For servers with reality levels, where an object can deal only with what it perceives."""
    ways = [(way, it) for it in objects for way in ("rxlevel", "txlevel")]
    missed = "".join(f"[setdiff({_ALL_LEVELS},[{way}({it})])]" for way, it in ways)
    commands = tuple(f"@{way} {it}=[listrlevels()]" for way, it in ways)
    return Step("the reality levels of the dice's objects", f"not(words({missed}))", commands)
