"""One step of a lesson, without a window: setting it up, checking it, solving it and telling its numbers."""
