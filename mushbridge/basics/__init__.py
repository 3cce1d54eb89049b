"""What every other package leans on: refusals, words, files, and the record of a roll.

    raise Refusal(f"That is over {count(20, 'character')}.")

ends a command, in the game or at the shell, and shows its user "That is over 20 characters."
"""
