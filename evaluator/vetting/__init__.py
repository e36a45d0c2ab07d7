"""This package decides whether a submission may go on the boards."""
