"""PennMUSH 1.8."""

from mushbridge.game.dialect import Dialect, Step, power


class PennMUSH(Dialect):
    key = "pennmush"
    name = "PennMUSH"
    version = r"PennMUSH "
    line_bytes = 4000
    encoding = "latin-1"
    refusals = ("not the correct password", "no player with that name")
    store = "@set {target}={attribute}:{value}"
    keeper_mark = power("{keeper}", "No_Pay", "free money for the object's owner")
    privileges = (
        power("{bridge}", "See_All Pemit_All Long_Fingers No_Pay Queue", "the object's powers"),
        Step(
            "the staff lock",
            "not(strmatch(lock({bridge}/user:staff),*UNLOCKED*))",
            ("@lock/user:staff {bridge}=FLAG^WIZARD|FLAG^ROYALTY",),
        ),
    )
    raw_flags = ()
    # The first marks an object for destruction, and the second destroys it at once.
    destroy_thing = ("@nuke {target}", "@nuke {target}")
    destroy_player = destroy_thing
    master_room_help = "add the line 'master_room N' to mush.cnf and @shutdown/reboot"

    def dig(self, name: str) -> tuple[tuple[str, ...], str]:
        return (), f"[dig({name})]"

    def hook(self, command: str, attribute: str) -> tuple[str, ...]:
        return (
            f"@command/add/noparse {command}",
            f"@hook/override/inline {command}={{bridge}},{attribute}",
            f"@hook/extend/inline {command}={{bridge}},{attribute}",
        )

    def unhook(self, command: str) -> tuple[str, ...]:
        return (
            f"@hook/override {command}",
            f"@hook/extend {command}",
            f"@command/delete {command}",
        )

    def server_config(self, commands: dict[str, str], bridge: str) -> str:
        lines = [
            line
            for command, attribute in commands.items()
            for line in (
                f"add_command {command} noparse",
                f"hook_command {command} override/inplace {bridge}/{attribute}",
                f"hook_command {command} extend/inplace {bridge}/{attribute}",
            )
        ]
        return "\n    ".join(
            ["PennMUSH forgets command hooks when it reboots. Add these to its alias.cnf:", *lines]
        )
