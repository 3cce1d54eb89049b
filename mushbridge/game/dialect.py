"""What a server must say about itself for the bridge to run on it."""

import re
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Step:
    """One part of the set-up. `check` is softcode that gives 1 once `commands` have worked.

    Both may use {bridge}, {room}, {bot} and {keeper}. A step with no check always runs.
    """

    name: str
    check: str | None
    commands: tuple[str, ...]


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
    # Attribute flags that make a $-command take its argument unevaluated.
    raw_flags: ClassVar[tuple[str, ...]] = ("no_parse",)
    # What marks a thing or room that is about to be destroyed.
    doomed_flag: ClassVar[str] = "going"
    destroy_thing: ClassVar[tuple[str, ...]]
    destroy_player: ClassVar[tuple[str, ...]]
    is_wizard: ClassVar[str] = "hasflag(me,wizard)"
    wizard_rank: ClassVar[str] = "a wizard"
    save: ClassVar[str] = "@dump"
    master_room_help: ClassVar[str]

    def stored(self, target: str, attribute: str, value: str) -> str:
        return self.store.format(target=target, attribute=attribute, value=value)

    def dig(self, name: str) -> tuple[tuple[str, ...], str]:
        """Commands that dig a room, and softcode that then gives its dbref."""
        last = "lastcreate(me,r)"
        return (f"@dig {name}",), f"[ifelse(strmatch(name({last}),{name}),{last},)]"

    def escape(self, text: str) -> str:
        """Text as the bot must type it for the object to receive it unchanged.

        Every server evaluates what a player types, side effects and all, before it looks for a
        $-command, even one flagged no_parse. So nothing may be left for it to evaluate.
        """
        return re.sub(r"[\\%\[\]{}()$]", r"\\\g<0>", text)

    def unescape(self, text: str) -> str:
        """Text from the object as the player typed it."""
        return text

    def hook(self, command: str, attribute: str) -> tuple[str, ...]:
        """Commands that give one of the bridge's commands its raw text, if flags cannot."""
        return ()

    def unhook(self, command: str) -> tuple[str, ...]:
        return ()

    def server_config(self, commands: dict[str, str], bridge: str) -> str:
        """What the admin must add to the server's own config, given each command's attribute."""
        return ""


# For servers that keep the staff lock in the object's user lock, and queue limits on its owner.
USER_LOCK = Step(
    "the staff lock", "gt(strlen(lock({bridge}/user)),0)", ("@lock/user {bridge}=IS.STAFF/1",)
)
QUEUE_LIMIT = Step(
    "the queue limit", "gte(get({keeper}/queuemax),5000)", ("@queuemax {keeper}=10000",)
)


def flag(target: str, names: str, what: str) -> Step:
    """A step that sets flags, or clears those with a leading !."""
    return _granted("@set", "hasflag", target, names, what)


def power(target: str, names: str, what: str) -> Step:
    return _granted("@power", "haspower", target, names, what)


def _granted(command: str, test: str, target: str, names: str, what: str) -> Step:
    """One command for them all, since the whole install must fit in the game's burst."""
    tests = [f"eq({test}({target},{n.lstrip('!')}),{int(n[0] != '!')})" for n in names.split()]
    return Step(what, f"cand({','.join(tests)},1)", (f"{command} {target}={names}",))
