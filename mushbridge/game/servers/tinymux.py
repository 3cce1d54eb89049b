"""TinyMUX 2."""

from mushbridge.game.dialect import QUEUE_LIMIT, USER_LOCK, Dialect, flag, power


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
        flag("{bot}", "unicode", "the bot's UNICODE flag"),
        USER_LOCK,
    )
    destroy_thing = ("@destroy/override/instant {target}",)
    destroy_player = destroy_thing
    master_room_help = "add the line 'master_room #N' to netmux.conf and @restart"
