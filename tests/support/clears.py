"""A piece, in lower case, about to lock in each kind of clear, or in none."""

NO_LINE = """oo..
             oo.."""
SINGLE = """oo..
            ooLL"""
DOUBLE = """...L
            ooLL
            ooLL"""
TRIPLE = """i...
            iLLL
            iLLL
            iLLL"""
FOUR = """...L
          iLLL
          iLLL
          iLLL
          iLLL"""
SPIN = """L....
          ttt..
          LtL.."""
SPIN_SINGLE = """L....
                 ttt..
                 LtLLL"""
SPIN_DOUBLE = """L....
                 tttLL
                 LtLLL"""
SPIN_TRIPLE = """LL...
                 L....
                 L....
                 LtLLL
                 LttLL
                 LtLLL"""
MINI_SINGLE = """t....
                 tt...
                 tLLLL"""
MINI_DOUBLE = """Lt...
                 LttLL
                 LtLLL"""
