"""What a stage says about itself; its node puts this in the log and on ``/diagnostics``."""

from gazegraph.messages.diagnostics import Level

__all__ = ["Health", "Level"]


class Health:
    """Current problems by key, and `values` worth showing."""

    def __init__(self) -> None:
        self.problems: dict[str, tuple[Level, str]] = {}
        self.values: dict[str, object] = {}

    def report(self, key: str, message: str, level: Level = Level.ERROR) -> None:
        """Raise a problem until `clear`. Keep `message` steady: each new text is logged."""
        self.problems[key] = level, message

    def clear(self, key: str) -> None:
        self.problems.pop(key, None)

    def update(self, key: str, message: str, level: Level = Level.WARN) -> None:
        """Report a problem, or clear it if `message` is empty."""
        if message:
            self.report(key, message, level)
        else:
            self.clear(key)

    def summary(self) -> tuple[Level, str]:
        """Return the worst level and all messages, worst first."""
        problems = sorted(self.problems.copy().values(), reverse=True)
        if not problems:
            return Level.OK, "ok"
        return problems[0][0], "; ".join(dict.fromkeys(message for _, message in problems))
