"""The old name of config.py, until its users have the new one."""

from submissions.formats.config import DESCRIPTIVE as DESCRIPTIVE
