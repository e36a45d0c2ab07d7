"""This program runs each command that it reads, in the sandbox, and reports the output."""

import json
import subprocess
import sys


def run(command: list[str], cap: int) -> dict[str, object]:
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
    except OSError as error:
        return {"unstarted": str(error)}
    with process:
        assert process.stdout
        output = process.stdout.read(cap + 1)
        if len(output) > cap:
            process.kill()
            return {"flooded": True}
        return {"code": process.wait(), "output": output.decode(errors="replace")}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(run(json.loads(line), int(sys.argv[1]))), flush=True)
