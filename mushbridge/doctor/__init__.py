"""What `mushbridge doctor` checks, and how to mend each fault.

`files` and `game` each give a `Check` for one thing after another, and the command prints them:

    ok    main: login: DiceBot logged in to MUX 2.12.0.10.
    FAULT main: object: #14 is set HALT.
          Mend: As a wizard: @set #14=!halt
"""
