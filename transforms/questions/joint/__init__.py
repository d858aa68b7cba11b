"""Questions whose answers need two or more modalities.

One that a clip cannot answer is worded like one that it can, so that the wording does not give it away.
"""
