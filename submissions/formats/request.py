"""The old place of STORED_FIELDS, until its users have the new one."""

from groundtruth.loading import STORED_FIELDS as STORED_FIELDS
