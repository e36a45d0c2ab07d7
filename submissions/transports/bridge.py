"""This program starts an HTTP server in the sandbox, and joins its port to a Unix socket.

The sandbox has a network of its own, so a file is the only way in.
"""

import asyncio
import sys
from contextlib import suppress


async def forward(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with suppress(ConnectionError):
        while chunk := await source.read(65_536):
            sink.write(chunk)
            await sink.drain()
    sink.close()


async def serve(socket: str, host: str, port: str, *command: str) -> int:
    server = await asyncio.create_subprocess_exec(*command, stdout=sys.stderr)

    async def join(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        server_reader, server_writer = await asyncio.open_connection(host, port)
        await asyncio.gather(forward(reader, server_writer), forward(server_reader, writer))

    while server.returncode is None:
        try:
            (await asyncio.open_connection(host, port))[1].close()
        except OSError:
            await asyncio.sleep(0.02)
        else:
            await asyncio.start_unix_server(join, socket)
            break
    return await server.wait()


if __name__ == "__main__":
    sys.exit(asyncio.run(serve(*sys.argv[1:])))
