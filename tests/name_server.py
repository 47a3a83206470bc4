"""A DNS server on loopback that answers from a table, and logs what it is asked."""

import socketserver
import threading
from contextlib import contextmanager

from twisted.names import dns

SERVER_FAILURE = "servfail"


@contextmanager
def name_server(table, ttl=300):
    """`table` maps a name to a loopback address, SERVER_FAILURE, or a function that gives one of those."""
    asked = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            message = dns.Message()
            message.fromStr(self.request[0])
            [query] = message.queries
            name, wants_ipv6 = query.name.name.decode().lower(), query.type == dns.AAAA
            asked.extend([name] * (not wants_ipv6))
            found = table.get(name)
            if callable(found):
                found = "" if wants_ipv6 else found()
            message.answer, message.recAv, message.additional = 1, 1, []
            if found is None or found == SERVER_FAILURE:
                message.rCode = dns.ENAME if found is None else dns.ESERVER
            elif found and wants_ipv6 == (":" in found):
                record = (dns.Record_AAAA if wants_ipv6 else dns.Record_A)(found)
                message.answers = [dns.RRHeader(query.name.name, query.type, ttl=ttl, payload=record)]
            self.request[1].sendto(message.toStr(), self.client_address)

    with socketserver.UDPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_address[1]}", asked
        finally:
            server.shutdown()
