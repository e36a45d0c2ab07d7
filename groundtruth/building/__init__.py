"""Making a dataset with its builder, and checking a released one."""
