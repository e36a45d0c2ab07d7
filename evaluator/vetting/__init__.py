"""Deciding whether a submission may go on the boards."""
