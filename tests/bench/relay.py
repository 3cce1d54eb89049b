"""A bot that does nothing but hand each request back: the floor for any bridge's round trip."""

import socket
import sys


def log_in(port, name, password):
    link = socket.create_connection(("127.0.0.1", port))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    link.sendall(f"connect {name} {password}\r\nthink logged-in\r\n".encode())
    read_until(link, b"logged-in")
    return link


def read(link):
    data = link.recv(1 << 20)
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
    if not data:
        raise SystemExit("the game hung up")
    return data


def read_until(link, mark):
    data = b""
    while mark not in data:
        data += read(link)
    return data


if __name__ == "__main__":
    bot = log_in(int(sys.argv[1]), "Relay", sys.argv[2])
    while True:
        for line in read(bot).splitlines():
            if line.startswith(b"ask "):
                bot.sendall(b"relay-reply " + line[4:] + b"\r\n")
