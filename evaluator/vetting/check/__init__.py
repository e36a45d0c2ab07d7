"""Whether a system's folder may go on the boards. It is read as data: nothing in it is run."""
