class NotReplayable(Exception):
    """A graph cannot be compiled outside the program that made it. The message tells a user why."""
