"""Custom rulesets that are within every limit on a file, and as slow as those limits allow."""

from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.ruleset import Ruleset


def padded(name, test):
    """A condition on a name that means just what it would without its 180 extra characters."""
    return name + "+1-1" * 45 + test


def costly(groups=4, rules=0, tag="", test=">99", most=25):
    dice = {
        "number": "pool",
        "sides": 100,
        "again": padded("face", "=100"),
        "count": {f"count{n}": padded("face", test) for n in range(6)},
    }
    effects = [
        {"tag": f"{tag}{n}"} if tag else {"score": padded("score", "")} for n in range(rules)
    ]
    parameters = {
        "takes": "pool",
        "score": "count0",
        "dice": [dice] * groups,
        "rules": [{"when": padded("dice", ">0"), **effect} for effect in effects],
    }
    data = {
        "system": "custom",
        "limits": {"max": most},
        "parameters": parameters,
        "categories": [{"word": "DONE"}],
    }
    return Ruleset("costly", Definition.read(data))
