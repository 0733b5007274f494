import os

# Before Qt is imported: tests need no display.
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


def pytest_configure(config):
    # Qt says this of any dialog when there is no display.
    config.addinivalue_line("qt_log_ignore", "This plugin does not support")
