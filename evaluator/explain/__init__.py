"""Why queries failed: one class for each, and the whole detail of any one."""
