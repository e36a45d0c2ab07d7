"""A stand-in for an oracle's program."""


def hanging_program(folder):
    program = folder / "hang"
    program.write_text("#!/bin/sh\nexec /bin/sleep 60\n")
    program.chmod(0o755)
    return program
