"""This package makes a dataset with its builder, and checks a released one."""
